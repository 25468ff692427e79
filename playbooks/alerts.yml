description: The cause of any alert that no other playbook takes, from Prometheus, Kubernetes, Linux hosts and PostgreSQL
on:
  # InfoInhibitor exists only to mute other alerts.
  alert: { alertname: "!InfoInhibitor" }
use: [prometheus]
consult: [kubernetes-workloads, postgres-server, linux-host]
instructions: |
  Say what made the alert's value change, and not what the alert says. Its series shows whether the value crept or jumped.

gather:
  targets down:
    call: prometheus_targets_down
    with: { job: "${{ alert.subject.job }}", instance: "${{ alert.subject.instance }}" }
  rule:
    call: prometheus_around_alert
    with: { alert: "${{ alert.labels.alertname }}", time: "${{ alert.startsAt }}" }
    skip_if: no server is named|no alerting rule named

known:
  # The lines of a rule's series look alike, but go on with a time.
  - matches: '^\{[^{}]{0,1000}?\binstance="(?<target>[^"]{1,200})"[^{}]{0,1000}\} (?!from \d)(?<error>\S.*)'
    category: infrastructure
    summary: "Prometheus cannot scrape ${{ match.target }}: ${{ match.error }}"
    next_steps: ["Check that it is running, and that Prometheus can reach it."]

tests:
  a full disk:
    alert: { alertname: NodeFilesystemAlmostOutOfSpace, instance: "db1:9100", mountpoint: /var, fstype: ext4 }
    outputs:
      linux_mounts: "/var: 96% of space used, 2.0G of 50G free"
      linux_largest: file /var/log/app.log takes 41G, 85% of the used space
    expect: { summary: /var/log/app.log }
  a blocked database:
    alert: { alertname: PostgresAcquiredTooManyLocks, instance: "db1:9187", severity: critical }
    outputs:
      postgres_blockers: |
        waiting for a lock: 2 sessions
        pid 812 blocks 2 sessions (user shop, idle in transaction for 00:14:03): lock table orders
    expect: { summary: Session 812, severity: critical }
  a target that is down:
    alert: { alertname: TargetDown, job: shop }
    outputs:
      prometheus_targets_down: '{instance="web1:8080", job="shop"} connect: connection refused'
    expect: { summary: "cannot scrape web1:8080" }
