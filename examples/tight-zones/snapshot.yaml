# Twelve replicas are spread evenly over six nodes, and no node has room for one more.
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
      name: node-a2
      labels: {kubernetes.io/hostname: node-a2, topology.kubernetes.io/zone: zone-a}
    status: *node-status
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-b1
      labels: {kubernetes.io/hostname: node-b1, topology.kubernetes.io/zone: zone-b}
    status: *node-status
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-b2
      labels: {kubernetes.io/hostname: node-b2, topology.kubernetes.io/zone: zone-b}
    status: *node-status
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-c1
      labels: {kubernetes.io/hostname: node-c1, topology.kubernetes.io/zone: zone-c}
    status: *node-status
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-c2
      labels: {kubernetes.io/hostname: node-c2, topology.kubernetes.io/zone: zone-c}
    status: *node-status

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {namespace: shop, name: web, uid: web}
    spec:
      replicas: 12
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: &web
          containers:
            - name: web
              image: example.com/web:1
              resources: {requests: {cpu: 1500m, memory: 1Gi}}
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata:
      namespace: shop
      name: web-7c9d5f
      uid: web-7c9d5f
      ownerReferences:
        - {apiVersion: apps/v1, kind: Deployment, name: web, uid: web, controller: true}
    spec:
      replicas: 12
      selector: {matchLabels: &web-labels {app: web, pod-template-hash: 7c9d5f}}
      template: {metadata: {labels: *web-labels}, spec: *web}
  - &pod
    apiVersion: v1
    kind: Pod
    metadata: &meta
      namespace: shop
      name: web-7c9d5f-2bk8w
      labels: *web-labels
      ownerReferences:
        - {apiVersion: apps/v1, kind: ReplicaSet, name: web-7c9d5f, uid: web-7c9d5f, controller: true}
    spec: {<<: *web, nodeName: node-a1}
    status:
      phase: Running
      startTime: "2025-01-06T09:00:00Z"
      conditions: [{type: Ready, status: "True"}]
  - {<<: *pod, metadata: {<<: *meta, name: web-7c9d5f-4hq7n}, spec: {<<: *web, nodeName: node-a1}}
  - {<<: *pod, metadata: {<<: *meta, name: web-7c9d5f-5tzm2}, spec: {<<: *web, nodeName: node-a2}}
  - {<<: *pod, metadata: {<<: *meta, name: web-7c9d5f-6vxc9}, spec: {<<: *web, nodeName: node-a2}}
  - {<<: *pod, metadata: {<<: *meta, name: web-7c9d5f-8gd4r}, spec: {<<: *web, nodeName: node-b1}}
  - {<<: *pod, metadata: {<<: *meta, name: web-7c9d5f-9jw5l}, spec: {<<: *web, nodeName: node-b1}}
  - {<<: *pod, metadata: {<<: *meta, name: web-7c9d5f-c2nf6}, spec: {<<: *web, nodeName: node-b2}}
  - {<<: *pod, metadata: {<<: *meta, name: web-7c9d5f-dl7sk}, spec: {<<: *web, nodeName: node-b2}}
  - {<<: *pod, metadata: {<<: *meta, name: web-7c9d5f-fq9vb}, spec: {<<: *web, nodeName: node-c1}}
  - {<<: *pod, metadata: {<<: *meta, name: web-7c9d5f-kr3hz}, spec: {<<: *web, nodeName: node-c1}}
  - {<<: *pod, metadata: {<<: *meta, name: web-7c9d5f-mx8tp}, spec: {<<: *web, nodeName: node-c2}}
  - {<<: *pod, metadata: {<<: *meta, name: web-7c9d5f-wz6gj}, spec: {<<: *web, nodeName: node-c2}}
