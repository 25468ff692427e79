description: Health of a Kubernetes cluster's pods, workloads and nodes, and the cause of alerts about them
on:
  schedule: { cron: "*/5 * * * *" }
  alert: { alertname: ["KubePod*", "KubeContainer*"] }
use: [kubernetes]
instructions: |
  Read an unwell pod's state and events, then its logs; after a crash, the previous logs.
  Exit code 137 with OOMKilled means that the memory limit was reached: quote the limit.

checks:
  pods: { call: kubernetes_all_problem_pods, expect: &nothing { not_matches: ".+" } }
  workloads: { call: kubernetes_all_unready_workloads, expect: *nothing }
  nodes: { call: kubernetes_problem_nodes, expect: *nothing }

gather:
  pod:
    call: kubernetes_pod
    with: { namespace: "${{ alert.labels.namespace }}", pod: "${{ alert.labels.pod }}" }
  events: { call: kubernetes_events, with: { namespace: "${{ alert.labels.namespace }}" } }
group_by: [alertname, namespace]

# A crashing pod is ready for a moment after each restart.
incidents: { close_after: 3 }
