export const ALERTS_PLAYBOOK_TEXT = `description: Explains each alert that no other playbook takes
extends: alerts
notify:
  - slack: { url: "\${{ env.SLACK_WEBHOOK_URL }}" }
  # - pagerduty: { key: "\${{ env.PAGERDUTY_KEY }}", when: { severity: critical } }
# Hosts to look at over ssh, each when an alert names it:
# targets:
#   - { name: db1, ssh: reach@db1.internal }
`;

/** A whole alertmanager.yml. Watchdog repeats each minute, so that its silence is noticed soon. */
export const ALERTMANAGER_RECEIVER = `route:
  receiver: agent-reach
  group_by: [alertname]
  routes:
    - { receiver: agent-reach, matchers: [alertname=Watchdog], group_interval: 1m, repeat_interval: 1m }
receivers:
  - name: agent-reach
    webhook_configs:
      - url: http://127.0.0.1:8080/alerts/alertmanager
        send_resolved: true
        http_config:
          authorization: { credentials_file: /etc/alertmanager/agent-reach-token }`;
