description: Health of a Kubernetes cluster's pods, workloads, nodes, services, claims and ingresses, and the cause of alerts about them
on:
  schedule: { cron: "*/5 * * * *" }
  alert: { alertname: ["KubePod*", "KubeContainer*"] }
use:
  - kubernetes: { context: "${{ target.context || '' }}" }
instructions: |
  A line that starts with "Cause:" or "Symptom:" names the object at the end of the chain. Its victims are under it.
  For a symptom, read that object's events and logs; after a crash, the previous logs.

checks:
  pods:
    with: { of: pods }
    <<: &causes
      call: kubernetes_all_causes
      expect: { not_matches: '(?<=^Cause: |^Symptom: |^Effect: )\w+ (?<name>\S+) .*?(?=\. Next: |\.$)' }
      message: ${{ found }}
  workloads: { <<: *causes, with: { of: workloads } }
  nodes: { call: kubernetes_problem_nodes, expect: { not_matches: ".+" }, message: "${{ found }}" }
  # An account may be allowed to read pods and no more.
  services: { <<: *causes, with: { of: services }, skip_if: &forbidden '\(Forbidden\)' }
  claims: { <<: *causes, with: { of: claims }, skip_if: *forbidden }
  ingresses: { <<: *causes, with: { of: ingresses }, skip_if: *forbidden }

gather:
  cause:
    call: kubernetes_diagnose
    with:
      kind: ${{ alert.subject.kind }}
      name: ${{ alert.subject.name }}
      namespace: &namespace ${{ alert.subject.namespace }}
  pod: { call: kubernetes_pod, with: { namespace: *namespace, pod: "${{ alert.subject.pod }}" } }
  events: { call: kubernetes_events, with: { namespace: *namespace } }
group_by: [alertname, namespace]

known:
  - matches: '^(?:[a-z\d]\S*: .*?\. )?Cause: (?<object>[A-Z]\w+ \S+) (?<why>.+) Next: (?<next>.+)$'
    summary: ${{ match.object }} ${{ match.why }}
    next_steps: ["${{ match.next }}"]

# A crashing pod is ready for a moment after each restart.
incidents: { close_after: 3 }

tests:
  a patrol finds a workload that is short of memory:
    outputs:
      kubernetes_all_causes:
        - with: { of: pods }
          stdout: &killed "Cause: Deployment shop/cart was killed for lack of memory (OOMKilled). Next: Raise the limit."
    expect: { checks: { pods: failing, services: healthy }, summary: &why shop/cart was killed for lack of memory }
  an alert about its pod gets the same cause:
    alert: { alertname: KubePodCrashLooping, namespace: shop, pod: cart-7d9f8-x2k4q }
    outputs: { kubernetes_diagnose: *killed }
    expect: { summary: *why }
