# node-a1 is being retired, and runs the only replica of checkout, whose budget wants it up.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
  - apiVersion: v1
    kind: Node
    metadata: {name: node-a1, labels: {kubernetes.io/hostname: node-a1}}
    spec: {taints: [{key: retiring, effect: NoSchedule}]}
    status: &node-status
      allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
      conditions: [{type: Ready, status: "True", lastTransitionTime: "2025-01-06T09:00:00Z"}]
  - apiVersion: v1
    kind: Node
    metadata: {name: node-a2, labels: {kubernetes.io/hostname: node-a2}}
    status: *node-status

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {namespace: shop, name: checkout, uid: checkout}
    spec:
      replicas: 1
      selector: {matchLabels: {app: checkout}}
      template:
        metadata: {labels: {app: checkout}}
        spec: &checkout
          containers:
            - name: checkout
              image: example.com/checkout:1
              resources: {requests: {cpu: 250m, memory: 256Mi}}
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata:
      namespace: shop
      name: checkout-7d9c
      uid: checkout-7d9c
      ownerReferences:
        - {apiVersion: apps/v1, kind: Deployment, name: checkout, uid: checkout, controller: true}
    spec:
      replicas: 1
      selector: {matchLabels: &labels {app: checkout, pod-template-hash: 7d9c}}
      template: {metadata: {labels: *labels}, spec: *checkout}
  - apiVersion: v1
    kind: Pod
    metadata:
      namespace: shop
      name: checkout-7d9c-x2x9z
      labels: *labels
      ownerReferences:
        - apiVersion: apps/v1
          kind: ReplicaSet
          name: checkout-7d9c
          uid: checkout-7d9c
          controller: true
    spec: {<<: *checkout, nodeName: node-a1}
    status: &running
      phase: Running
      startTime: "2025-01-06T09:00:00Z"
      conditions: [{type: Ready, status: "True"}]
  - apiVersion: v1
    kind: Pod
    metadata: {namespace: shop, name: toolbox}
    spec: {<<: *checkout, nodeName: node-a2}
    status: *running
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {namespace: shop, name: checkout}
    spec: {minAvailable: 1, selector: {matchLabels: {app: checkout}}}
    status: {currentHealthy: 1, desiredHealthy: 1, disruptionsAllowed: 0, expectedPods: 1}
