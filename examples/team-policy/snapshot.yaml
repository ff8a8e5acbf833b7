# Three teams have the same drifted workload, and a policy each.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata: {name: node-a1, labels: {topology.kubernetes.io/zone: zone-a}}
    status: &node-status
      allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
      conditions: [{type: Ready, status: "True", lastTransitionTime: "2025-01-06T09:00:00Z"}]
  - apiVersion: v1
    kind: Node
    metadata: {name: node-b1, labels: {topology.kubernetes.io/zone: zone-b}}
    status: *node-status

  - apiVersion: v1
    kind: ConfigMap
    metadata: {namespace: shop, name: respread-policy}
    data:
      policy.yaml: |
        apiVersion: descheduler/v1alpha2
        kind: DeschedulerPolicy
        profiles:
          - name: careful
            pluginConfig:
              - name: DefaultEvictor
                args: {minReplicas: 3}
              - name: RemovePodsViolatingTopologySpreadConstraint
            plugins:
              balance: {enabled: [RemovePodsViolatingTopologySpreadConstraint]}
  - &pod
    apiVersion: v1
    kind: Pod
    metadata: &meta
      namespace: shop
      name: web-x2x9z
      labels: {app: web}
      ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, controller: true}]
    spec:
      nodeName: node-a1
      containers: [{name: web, image: example.com/web:1}]
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: web}}
    status:
      phase: Running
      conditions: [{type: Ready, status: "True", lastTransitionTime: "2025-01-06T09:00:00Z"}]
  - {<<: *pod, metadata: {<<: *meta, name: web-bl4b5}}

  - apiVersion: v1
    kind: ConfigMap
    metadata: {namespace: blog, name: respread-policy}
    data:
      policy.yaml: |
        apiVersion: descheduler/v1alpha2
        kind: DeschedulerPolicy
        respread: {mod: "off"}
  - {<<: *pod, metadata: {<<: *meta, namespace: blog, name: web-x2x9z}}
  - {<<: *pod, metadata: {<<: *meta, namespace: blog, name: web-bl4b5}}

  - apiVersion: v1
    kind: ConfigMap
    metadata: {namespace: lab, name: respread-policy}
    data:
      policy.yaml: |
        apiVersion: descheduler/v1alpha2
        kind: DeschedulerPolicy
        respread: {maxUnavailablePerWorkload: 100%}
  - {<<: *pod, metadata: {<<: *meta, namespace: lab, name: web-x2x9z}}
  - {<<: *pod, metadata: {<<: *meta, namespace: lab, name: web-bl4b5}}
