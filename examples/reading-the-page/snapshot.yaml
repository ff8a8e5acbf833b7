# Three nodes are nearly idle, and two have room to spare. One pod asks not to be disrupted.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-1
      labels: {kubernetes.io/hostname: node-1, topology.kubernetes.io/zone: zone-a}
    status: &node-status
      allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
      conditions: [{type: Ready, status: "True", lastTransitionTime: "2025-01-06T09:00:00Z"}]
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-2
      labels: {kubernetes.io/hostname: node-2, topology.kubernetes.io/zone: zone-a}
    status: *node-status
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-3
      labels: {kubernetes.io/hostname: node-3, topology.kubernetes.io/zone: zone-a}
    status: *node-status
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-4
      labels: {kubernetes.io/hostname: node-4, topology.kubernetes.io/zone: zone-a}
    status: *node-status
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-5
      labels: {kubernetes.io/hostname: node-5, topology.kubernetes.io/zone: zone-a}
    status: *node-status

  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata: {namespace: shop, name: web, uid: web}
    spec:
      replicas: 3
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: &web
          containers: [{name: web, image: example.com/web:1, resources: {requests: {cpu: 500m}}}]
  - apiVersion: v1
    kind: Pod
    metadata: &web-pod
      namespace: shop
      name: web-2bk8w
      labels: {app: web}
      ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: web, controller: true}]
    spec: {<<: *web, nodeName: node-1}
    status: &running
      phase: Running
      startTime: "2025-01-06T09:00:00Z"
      conditions: [{type: Ready, status: "True"}]
  - apiVersion: v1
    kind: Pod
    metadata: {<<: *web-pod, name: web-4hq7n}
    spec: {<<: *web, nodeName: node-2}
    status: *running
  - apiVersion: v1
    kind: Pod
    metadata: {<<: *web-pod, name: web-5tzm2, annotations: {karpenter.sh/do-not-disrupt: "true"}}
    spec: {<<: *web, nodeName: node-3}
    status: *running

  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata: {namespace: shop, name: search, uid: search}
    spec:
      replicas: 2
      selector: {matchLabels: {app: search}}
      template:
        metadata: {labels: {app: search}}
        spec: &search
          containers: [{name: search, image: example.com/search:1, resources: {requests: {cpu: "2"}}}]
  - apiVersion: v1
    kind: Pod
    metadata: &search-pod
      namespace: shop
      name: search-6vxc9
      labels: {app: search}
      ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: search, uid: search, controller: true}]
    spec: {<<: *search, nodeName: node-4}
    status: *running
  - apiVersion: v1
    kind: Pod
    metadata: {<<: *search-pod, name: search-8gd4r}
    spec: {<<: *search, nodeName: node-5}
    status: *running
