# Two workers, and a control plane node that ordinary pods do not tolerate.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-1
      labels: {kubernetes.io/hostname: worker-1}
    status: &status
      allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
      conditions: [{type: Ready, status: "True"}]
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-2
      labels: {kubernetes.io/hostname: worker-2}
    status: *status
  - apiVersion: v1
    kind: Node
    metadata:
      name: control-plane
      labels: {kubernetes.io/hostname: control-plane}
    spec:
      taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]
    status: *status
---
{apiVersion: v1, kind: PodList, items: []}
