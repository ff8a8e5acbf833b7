# Three database replicas sit 2/1/0, and each has a disk that exists in one zone only.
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

  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: {name: zonal}
    provisioner: disk.example.com
    volumeBindingMode: WaitForFirstConsumer
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {namespace: shop, name: db, uid: db}
    spec:
      replicas: 3
      selector: {matchLabels: {app: db}}
      volumeClaimTemplates:
        - metadata: {name: data}
          spec: &db-claim
            storageClassName: zonal
            accessModes: [ReadWriteOnce]
            resources: {requests: {storage: 10Gi}}
      template:
        metadata: {labels: {app: db}}
        spec: &db
          containers:
            - name: db
              image: example.com/db:1
              resources: {requests: {cpu: 500m, memory: 512Mi}}
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: topology.kubernetes.io/zone
              whenUnsatisfiable: DoNotSchedule
              labelSelector: {matchLabels: {app: db}}
  - apiVersion: v1
    kind: Pod
    metadata:
      namespace: shop
      name: db-0
      labels: {app: db}
      ownerReferences:
        - {apiVersion: apps/v1, kind: StatefulSet, name: db, uid: db, controller: true}
    spec:
      <<: *db
      nodeName: node-a1
      volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-0}}]
    status: &running
      phase: Running
      startTime: "2025-01-06T09:00:00Z"
      conditions: [{type: Ready, status: "True"}]
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      namespace: shop
      name: data-db-0
      annotations: {pv.kubernetes.io/bind-completed: "yes"}
    spec: {<<: *db-claim, volumeName: disk-0}
    status: {phase: Bound}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: disk-0}
    spec:
      storageClassName: zonal
      accessModes: [ReadWriteOnce]
      capacity: {storage: 10Gi}
      claimRef: {namespace: shop, name: data-db-0}
      csi: {driver: disk.example.com, volumeHandle: disk-0}
      nodeAffinity:
        required:
          nodeSelectorTerms:
            - matchExpressions:
                - {key: topology.kubernetes.io/zone, operator: In, values: [zone-a]}
    status: {phase: Bound}
  - apiVersion: v1
    kind: Pod
    metadata:
      namespace: shop
      name: db-1
      labels: {app: db}
      ownerReferences:
        - {apiVersion: apps/v1, kind: StatefulSet, name: db, uid: db, controller: true}
    spec:
      <<: *db
      nodeName: node-a1
      volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-1}}]
    status: *running
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      namespace: shop
      name: data-db-1
      annotations: {pv.kubernetes.io/bind-completed: "yes"}
    spec: {<<: *db-claim, volumeName: disk-1}
    status: {phase: Bound}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: disk-1}
    spec:
      storageClassName: zonal
      accessModes: [ReadWriteOnce]
      capacity: {storage: 10Gi}
      claimRef: {namespace: shop, name: data-db-1}
      csi: {driver: disk.example.com, volumeHandle: disk-1}
      nodeAffinity:
        required:
          nodeSelectorTerms:
            - matchExpressions:
                - {key: topology.kubernetes.io/zone, operator: In, values: [zone-a]}
    status: {phase: Bound}
  - apiVersion: v1
    kind: Pod
    metadata:
      namespace: shop
      name: db-2
      labels: {app: db}
      ownerReferences:
        - {apiVersion: apps/v1, kind: StatefulSet, name: db, uid: db, controller: true}
    spec:
      <<: *db
      nodeName: node-b1
      volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-2}}]
    status: *running
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      namespace: shop
      name: data-db-2
      annotations: {pv.kubernetes.io/bind-completed: "yes"}
    spec: {<<: *db-claim, volumeName: disk-2}
    status: {phase: Bound}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: disk-2}
    spec:
      storageClassName: zonal
      accessModes: [ReadWriteOnce]
      capacity: {storage: 10Gi}
      claimRef: {namespace: shop, name: data-db-2}
      csi: {driver: disk.example.com, volumeHandle: disk-2}
      nodeAffinity:
        required:
          nodeSelectorTerms:
            - matchExpressions:
                - {key: topology.kubernetes.io/zone, operator: In, values: [zone-b]}
    status: {phase: Bound}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {namespace: shop, name: db}
    spec: {selector: {matchLabels: {app: db}}, maxUnavailable: 1}
    status: {disruptionsAllowed: 1, currentHealthy: 3, desiredHealthy: 2, expectedPods: 3}

# An empty list says that there are none. Without it, respread would say that it assumes so.
---
{apiVersion: v1, kind: ServiceList, items: []}
---
{apiVersion: v1, kind: ResourceQuotaList, items: []}
---
{apiVersion: v1, kind: LimitRangeList, items: []}
---
{apiVersion: storage.k8s.io/v1, kind: CSINodeList, items: []}
