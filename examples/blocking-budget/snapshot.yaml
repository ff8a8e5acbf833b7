# Six replicas sit 3/3/0 and zone c has room, but their budget asks for all six at all times.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-a1
      labels: {kubernetes.io/hostname: node-a1, topology.kubernetes.io/zone: zone-a}
    status: &node-status
      allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
      conditions: [{type: Ready, status: "True", lastTransitionTime: "2025-01-06T09:00:00Z"}]
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-b1
      labels: {kubernetes.io/hostname: node-b1, topology.kubernetes.io/zone: zone-b}
    status: *node-status
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-c1
      labels: {kubernetes.io/hostname: node-c1, topology.kubernetes.io/zone: zone-c}
    status: *node-status

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {namespace: shop, name: web, uid: web}
    spec:
      replicas: 6
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: &web
          containers:
            - name: web
              image: example.com/web:1
              resources: {requests: {cpu: 500m, memory: 512Mi}}
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: topology.kubernetes.io/zone
              whenUnsatisfiable: DoNotSchedule
              labelSelector: {matchLabels: {app: web}}
              matchLabelKeys: [pod-template-hash]
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata:
      namespace: shop
      name: web-4rjfz2q6f
      uid: web-4rjfz2q6f
      ownerReferences:
        - {apiVersion: apps/v1, kind: Deployment, name: web, uid: web, controller: true}
    spec:
      replicas: 6
      selector: {matchLabels: &web-labels {app: web, pod-template-hash: 4rjfz2q6f}}
      template: {metadata: {labels: *web-labels}, spec: *web}
  - apiVersion: v1
    kind: Pod
    metadata: &web-pod
      namespace: shop
      name: web-4rjfz2q6f-mjsfp
      labels: *web-labels
      ownerReferences:
        - apiVersion: apps/v1
          kind: ReplicaSet
          name: web-4rjfz2q6f
          uid: web-4rjfz2q6f
          controller: true
    spec: {<<: *web, nodeName: node-a1}
    status: &running
      phase: Running
      startTime: "2025-01-06T09:00:00Z"
      conditions: [{type: Ready, status: "True"}]
  - apiVersion: v1
    kind: Pod
    metadata: {<<: *web-pod, name: web-4rjfz2q6f-xmqxj}
    spec: {<<: *web, nodeName: node-a1}
    status: *running
  - apiVersion: v1
    kind: Pod
    metadata: {<<: *web-pod, name: web-4rjfz2q6f-vzf6f}
    spec: {<<: *web, nodeName: node-a1}
    status: *running
  - apiVersion: v1
    kind: Pod
    metadata: {<<: *web-pod, name: web-4rjfz2q6f-xkh2j}
    spec: {<<: *web, nodeName: node-b1}
    status: *running
  - apiVersion: v1
    kind: Pod
    metadata: {<<: *web-pod, name: web-4rjfz2q6f-l2htb}
    spec: {<<: *web, nodeName: node-b1}
    status: *running
  - apiVersion: v1
    kind: Pod
    metadata: {<<: *web-pod, name: web-4rjfz2q6f-bl4b5}
    spec: {<<: *web, nodeName: node-b1}
    status: *running
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {namespace: shop, name: web}
    spec: {selector: {matchLabels: {app: web}}, minAvailable: 6}
    status: {disruptionsAllowed: 0, currentHealthy: 6, desiredHealthy: 6, expectedPods: 6}

# An empty list says that there are none. Without it, respread would say that it assumes so.
---
{apiVersion: v1, kind: ServiceList, items: []}
---
{apiVersion: v1, kind: ResourceQuotaList, items: []}
---
{apiVersion: v1, kind: LimitRangeList, items: []}
