# One empty node in each of three zones, and a claim whose volume lives in zone b.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-a1
      labels: {kubernetes.io/hostname: node-a1, topology.kubernetes.io/zone: zone-a}
    status: &status
      allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
      conditions: [{type: Ready, status: "True"}]
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-b1
      labels: {kubernetes.io/hostname: node-b1, topology.kubernetes.io/zone: zone-b}
    status: *status
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-c1
      labels: {kubernetes.io/hostname: node-c1, topology.kubernetes.io/zone: zone-c}
    status: *status

  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: pv-ledger}
    spec:
      capacity: {storage: 10Gi}
      accessModes: [ReadWriteOnce]
      csi: {driver: disk.example.com, volumeHandle: ledger}
      claimRef: {namespace: default, name: ledger}
      nodeAffinity:
        required:
          nodeSelectorTerms:
            - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [zone-b]}]
    status: {phase: Bound}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      namespace: default
      name: ledger
      annotations: {pv.kubernetes.io/bind-completed: "yes"}
    spec:
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 10Gi}}
      volumeName: pv-ledger
    status: {phase: Bound}
---
{apiVersion: v1, kind: PodList, items: []}
---
{apiVersion: storage.k8s.io/v1, kind: CSINodeList, items: []}
