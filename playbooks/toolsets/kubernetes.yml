description: Workloads, events and logs of one cluster, through kubectl. It shows no Secret, ConfigMap or variable.
settings:
  namespaces:
    description: The namespaces that it may look into. Default is any.
    narrows: namespace
    removes:
      [
        all_causes,
        all_problem_pods,
        all_unready_workloads,
        all_broken_ingresses,
        all_unbound_claims,
        all_empty_services,
        namespaces,
      ]
  context: { description: The kubeconfig's context. Default is the current one., default: "" }
  reads: { description: "Files that the kubeconfig refers to, such as certificates." }
  env: { description: Names of the variables that its credential plugin needs. }

# No describe and no YAML: both print the values of a pod's variables.
commands:
  problem_pods:
    description: Pods that are crashing, OOM-killed, stuck or not ready, one a line with the reason; nothing when all is well
    when: You need every unwell pod's name
    run: builtin:kubernetes unwell pods "${{ settings.context }}" ${{ namespace }}
    params:
      namespace:
        &namespace {
          type: string,
          description: A namespace,
          pattern: "[a-z0-9][a-z0-9-]*",
          max_length: 63,
          default: default,
        }
    example: { namespace: default }
    <<: &cluster
      network: true
      timeout: 60s
      env: [KUBECONFIG, KUBERNETES_SERVICE_HOST, KUBERNETES_SERVICE_PORT, "${{ settings.env }}"]
      reads:
        - ~/.kube/config
        - ${{ env.KUBECONFIG }}
        - /var/run/secrets/kubernetes.io/serviceaccount
        - ${{ settings.reads }}
  causes:
    description: Each object at fault in a namespace and why, with what changed just before, the evidence and its victims; nothing when all is well
    when: Start here for any trouble in a namespace
    run: builtin:kubernetes causes ${{ of }} "${{ settings.context }}" ${{ namespace }}
    params:
      namespace: *namespace
      of: &of
        type: enum
        description: Only what troubles these
        values: [anything, pods, workloads, services, claims, ingresses]
        default: anything
    example: { namespace: default }
    <<: *cluster
  all_causes:
    description: The same as causes, for every namespace
    when: You do not know which namespace is in trouble
    run: builtin:kubernetes causes ${{ of }} "${{ settings.context }}"
    params: { of: *of }
    example: {}
    <<: *cluster
  diagnose:
    description: Why one object is unwell, followed to the object at fault
    when: An alert or a question names the object
    run: builtin:kubernetes diagnose ${{ kind }} "${{ settings.context }}" ${{ namespace }} ${{ name }}
    params:
      kind:
        type: enum
        values: [pod, deployment, statefulset, daemonset, job, cronjob, persistentvolumeclaim, service, ingress, node]
      name: &name { type: string, description: Its name, pattern: "[a-z0-9][a-z0-9.-]*", max_length: 253 }
      namespace:
        { <<: *namespace, description: "Its namespace, unless it is a node", pattern: "(?:[a-z0-9][a-z0-9-]*)?" }
    example: { kind: pod, name: web-0 }
    <<: *cluster
  all_problem_pods:
    description: The same as problem_pods, for every namespace
    when: You do not know which namespace is in trouble
    run: builtin:kubernetes unwell pods "${{ settings.context }}"
    example: {}
    <<: *cluster
  unready_workloads:
    description: Deployments, StatefulSets, DaemonSets and Jobs that are unwell, one a line with the reason; nothing when all is well
    when: You need to know which service is short of pods
    run: builtin:kubernetes unwell workloads "${{ settings.context }}" ${{ namespace }}
    params: { namespace: *namespace }
    example: { namespace: default }
    <<: *cluster
  all_unready_workloads:
    description: The same as unready_workloads, for every namespace
    when: You do not know which namespace is in trouble
    run: builtin:kubernetes unwell workloads "${{ settings.context }}"
    example: {}
    <<: *cluster
  empty_services:
    description: Services that pass no traffic on, one a line with the reason; nothing when all is well
    when: Requests to a service fail or get a 503
    run: builtin:kubernetes unwell services "${{ settings.context }}" ${{ namespace }}
    params: { namespace: *namespace }
    example: { namespace: default }
    <<: *cluster
  all_empty_services:
    description: The same as empty_services, for every namespace
    when: You do not know which namespace is in trouble
    run: builtin:kubernetes unwell services "${{ settings.context }}"
    example: {}
    <<: *cluster
  unbound_claims:
    description: Volume claims that are not bound, unless they wait for a first pod; nothing when all is well
    when: A pod is pending on its volume
    run: builtin:kubernetes unwell claims "${{ settings.context }}" ${{ namespace }}
    params: { namespace: *namespace }
    example: { namespace: default }
    <<: *cluster
  all_unbound_claims:
    description: The same as unbound_claims, for every namespace
    when: You do not know which namespace is in trouble
    run: builtin:kubernetes unwell claims "${{ settings.context }}"
    example: {}
    <<: *cluster
  broken_ingresses:
    description: Ingresses that lead to a Service or a port that does not exist; nothing when all is well
    when: An address answers 404 or 503 from the ingress controller
    run: builtin:kubernetes unwell ingresses "${{ settings.context }}" ${{ namespace }}
    params: { namespace: *namespace }
    example: { namespace: default }
    <<: *cluster
  all_broken_ingresses:
    description: The same as broken_ingresses, for every namespace
    when: You do not know which namespace is in trouble
    run: builtin:kubernetes unwell ingresses "${{ settings.context }}"
    example: {}
    <<: *cluster
  problem_nodes:
    description: Nodes that are not ready or are under pressure, and a stopped scheduler or controller manager, one a line; nothing when all is well
    when: Pods are pending or evicted
    run: builtin:kubernetes unwell nodes "${{ settings.context }}"
    example: {}
    <<: *cluster
  list:
    description: A table of the objects of one kind in a namespace
    when: You need names, ages, images or restart counts
    run: kubectl --context=${{ settings.context }} get ${{ kind }} --namespace=${{ namespace }} --output=wide
    params:
      kind:
        type: enum
        values:
          [pods, deployments, statefulsets, daemonsets, replicasets, jobs, cronjobs, services, ingresses, pvc, hpa]
      namespace: *namespace
    example: { kind: pods }
    <<: *cluster
  pod:
    description: One pod's node and conditions, and each container's image, limits, state and last exit
    when: A pod is in trouble and you need to know why
    run: builtin:kubernetes pod "${{ settings.context }}" ${{ namespace }} ${{ pod }}
    params:
      pod: &pod { <<: *name, description: A pod's name }
      namespace: *namespace
    example: { pod: web-0 }
    <<: *cluster
  events:
    description: A namespace's warning events, oldest first
    when: A pod will not start, or you need the order of what happened
    run: >-
      kubectl --context=${{ settings.context }} get events --namespace=${{ namespace }}
      --field-selector=type=Warning --sort-by=.lastTimestamp
    params: { namespace: *namespace }
    example: { namespace: default }
    <<: *cluster
  logs:
    description: The last lines that a pod's containers logged
    when: You need the application's own account. After a crash, set previous to true
    run: >-
      kubectl --context=${{ settings.context }} logs ${{ pod }} --namespace=${{ namespace }}
      --all-containers --tail=${{ lines }} --previous=${{ previous }}
    params:
      pod: *pod
      namespace: *namespace
      lines: { type: integer, min: 1, max: 2000, default: 100 }
      previous: { type: enum, values: ["false", "true"], default: "false" }
    example: { pod: web-0 }
    <<: *cluster
  namespaces:
    description: The cluster's namespaces
    when: You do not know what a namespace is called
    run: kubectl --context=${{ settings.context }} get namespaces
    example: {}
    cache: 5m
    <<: *cluster
