# A cluster in which every pod is Running and Ready, and which an outage would hurt badly.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: data}}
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
    spec: {<<: *web, nodeName: node-a2}
    status: *running
  - apiVersion: v1
    kind: Pod
    metadata: {<<: *web-pod, name: web-4rjfz2q6f-vzf6f}
    spec: {<<: *web, nodeName: node-b1}
    status: *running
  - apiVersion: v1
    kind: Pod
    metadata: {<<: *web-pod, name: web-4rjfz2q6f-xkh2j}
    spec: {<<: *web, nodeName: node-b2}
    status: *running
  - apiVersion: v1
    kind: Pod
    metadata: {<<: *web-pod, name: web-4rjfz2q6f-l2htb}
    spec: {<<: *web, nodeName: node-c1}
    status: *running
  - apiVersion: v1
    kind: Pod
    metadata: {<<: *web-pod, name: web-4rjfz2q6f-bl4b5}
    spec: {<<: *web, nodeName: node-c2}
    status: *running
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {namespace: shop, name: web}
    spec: {selector: {matchLabels: {app: web}}, maxUnavailable: 2}
    status: {disruptionsAllowed: 2, currentHealthy: 6, desiredHealthy: 4, expectedPods: 6}

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {namespace: shop, name: checkout, uid: checkout}
    spec:
      replicas: 3
      selector: {matchLabels: {app: checkout}}
      template:
        metadata: {labels: {app: checkout}}
        spec: &checkout
          containers:
            - name: checkout
              image: example.com/checkout:1
              resources: {requests: {cpu: 500m, memory: 512Mi}}
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata:
      namespace: shop
      name: checkout-nnfkt7xhz
      uid: checkout-nnfkt7xhz
      ownerReferences:
        - {apiVersion: apps/v1, kind: Deployment, name: checkout, uid: checkout, controller: true}
    spec:
      replicas: 3
      selector: {matchLabels: &checkout-labels {app: checkout, pod-template-hash: nnfkt7xhz}}
      template: {metadata: {labels: *checkout-labels}, spec: *checkout}
  - apiVersion: v1
    kind: Pod
    metadata: &checkout-pod
      namespace: shop
      name: checkout-nnfkt7xhz-6g5hz
      labels: *checkout-labels
      ownerReferences:
        - apiVersion: apps/v1
          kind: ReplicaSet
          name: checkout-nnfkt7xhz
          uid: checkout-nnfkt7xhz
          controller: true
    spec: {<<: *checkout, nodeName: node-a1}
    status: *running
  - apiVersion: v1
    kind: Pod
    metadata: {<<: *checkout-pod, name: checkout-nnfkt7xhz-mc29m}
    spec: {<<: *checkout, nodeName: node-a2}
    status: *running
  - apiVersion: v1
    kind: Pod
    metadata: {<<: *checkout-pod, name: checkout-nnfkt7xhz-6qwxr}
    spec: {<<: *checkout, nodeName: node-a2}
    status: *running

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {namespace: shop, name: search, uid: search}
    spec:
      replicas: 3
      selector: {matchLabels: {app: search}}
      template:
        metadata: {labels: {app: search}}
        spec: &search
          containers:
            - name: search
              image: example.com/search:1
              resources: {requests: {cpu: 500m, memory: 512Mi}}
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: topology.kubernetes.io/zone
              whenUnsatisfiable: ScheduleAnyway
              labelSelector: {matchLabels: {app: serach}}
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata:
      namespace: shop
      name: search-m86m55jmn
      uid: search-m86m55jmn
      ownerReferences:
        - {apiVersion: apps/v1, kind: Deployment, name: search, uid: search, controller: true}
    spec:
      replicas: 3
      selector: {matchLabels: &search-labels {app: search, pod-template-hash: m86m55jmn}}
      template: {metadata: {labels: *search-labels}, spec: *search}
  - apiVersion: v1
    kind: Pod
    metadata: &search-pod
      namespace: shop
      name: search-m86m55jmn-vp2sc
      labels: *search-labels
      ownerReferences:
        - apiVersion: apps/v1
          kind: ReplicaSet
          name: search-m86m55jmn
          uid: search-m86m55jmn
          controller: true
    spec: {<<: *search, nodeName: node-b1}
    status: *running
  - apiVersion: v1
    kind: Pod
    metadata: {<<: *search-pod, name: search-m86m55jmn-4bxb7}
    spec: {<<: *search, nodeName: node-b2}
    status: *running
  - apiVersion: v1
    kind: Pod
    metadata: {<<: *search-pod, name: search-m86m55jmn-l2qq4}
    spec: {<<: *search, nodeName: node-c1}
    status: *running
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {namespace: shop, name: search}
    spec: {selector: {matchLabels: {app: search}}, minAvailable: 3}
    status: {disruptionsAllowed: 0, currentHealthy: 3, desiredHealthy: 3, expectedPods: 3}

  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: {name: zonal}
    provisioner: disk.example.com
    volumeBindingMode: WaitForFirstConsumer
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {namespace: data, name: db, uid: db}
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
      namespace: data
      name: db-0
      labels: {app: db}
      ownerReferences:
        - {apiVersion: apps/v1, kind: StatefulSet, name: db, uid: db, controller: true}
    spec:
      <<: *db
      nodeName: node-a1
      volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-0}}]
    status: *running
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      namespace: data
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
      claimRef: {namespace: data, name: data-db-0}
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
      namespace: data
      name: db-1
      labels: {app: db}
      ownerReferences:
        - {apiVersion: apps/v1, kind: StatefulSet, name: db, uid: db, controller: true}
    spec:
      <<: *db
      nodeName: node-b1
      volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-1}}]
    status: *running
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      namespace: data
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
      claimRef: {namespace: data, name: data-db-1}
      csi: {driver: disk.example.com, volumeHandle: disk-1}
      nodeAffinity:
        required:
          nodeSelectorTerms:
            - matchExpressions:
                - {key: topology.kubernetes.io/zone, operator: In, values: [zone-b]}
    status: {phase: Bound}
  - apiVersion: v1
    kind: Pod
    metadata:
      namespace: data
      name: db-2
      labels: {app: db}
      ownerReferences:
        - {apiVersion: apps/v1, kind: StatefulSet, name: db, uid: db, controller: true}
    spec:
      <<: *db
      nodeName: node-c2
      volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-2}}]
    status: *running
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      namespace: data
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
      claimRef: {namespace: data, name: data-db-2}
      csi: {driver: disk.example.com, volumeHandle: disk-2}
      nodeAffinity:
        required:
          nodeSelectorTerms:
            - matchExpressions:
                - {key: topology.kubernetes.io/zone, operator: In, values: [zone-c]}
    status: {phase: Bound}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {namespace: data, name: db}
    spec: {selector: {matchLabels: {app: db}}, maxUnavailable: 1}
    status: {disruptionsAllowed: 1, currentHealthy: 3, desiredHealthy: 2, expectedPods: 3}

  - apiVersion: v1
    kind: Pod
    metadata: {namespace: data, name: migration}
    spec: {nodeName: node-b2, containers: [{name: migration, image: "example.com/migration:1"}]}
    status: *running

# An empty list says that there are none. Without it, respread would say that it assumes so.
---
{apiVersion: v1, kind: ServiceList, items: []}
---
{apiVersion: v1, kind: ResourceQuotaList, items: []}
---
{apiVersion: v1, kind: LimitRangeList, items: []}
---
{apiVersion: storage.k8s.io/v1, kind: CSINodeList, items: []}
