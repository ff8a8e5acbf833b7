# Every field of every kind that respread reads, in objects that an API server accepts. A unit test
# fails when a row of the field tables has no value here, and an e2e test sends all this through a
# real server to check the rows' protobuf numbers. Nothing that says PRIVATE may reach a snapshot.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Namespace
  metadata:
    name: fields
    uid: 0a8c2f0e-0000-4000-8000-000000000001
    generation: 1
    creationTimestamp: "2024-01-01T00:00:00Z"
    labels: {team: shop, empty: ""}
    annotations: {respread/paused: "true", example.com/note: PRIVATE}
- apiVersion: node.k8s.io/v1
  kind: RuntimeClass
  metadata: {name: sandbox}
  handler: sandbox
  overhead: {podFixed: {cpu: 10m}}
- apiVersion: scheduling.k8s.io/v1
  kind: PriorityClass
  metadata: {name: low}
  value: -5
  globalDefault: true
  preemptionPolicy: Never
- apiVersion: v1
  kind: Node
  metadata: {name: a1, labels: {topology.kubernetes.io/zone: a}}
  spec:
    unschedulable: true
    taints:
    - {key: gpu, value: large, effect: NoSchedule}
    - {key: spot, effect: PreferNoSchedule}
    - {key: gone, effect: NoExecute}
  status:
    capacity: {cpu: "4", memory: 16Gi, pods: "110", example.com/gpu: "0"}
    allocatable: {cpu: 3900m, memory: 15000M, pods: "110"}
    conditions:
    - {type: DiskPressure, status: "False", reason: PRIVATE}
    - {type: Ready, status: "True", reason: KubeletReady, lastTransitionTime: "2024-01-02T03:04:05Z"}
    - {type: MemoryPressure, status: "True"}
    nodeInfo: {operatingSystem: linux, architecture: arm64, machineID: PRIVATE}
    images:
    - {names: ["example.com/web:1"], sizeBytes: 5000000000}
- apiVersion: v1
  kind: Pod
  metadata:
    name: full
    namespace: fields
    deletionTimestamp: "2024-01-03T00:00:00Z"
    finalizers: [example.com/keep]
    labels: {app: web}
    annotations: {controller.kubernetes.io/pod-deletion-cost: "-3", token: PRIVATE}
    ownerReferences:
    - {apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: owner-uid, controller: true}
  spec:
    nodeName: a1
    schedulerName: custom
    priorityClassName: low
    priority: -5
    preemptionPolicy: Never
    runtimeClassName: sandbox
    overhead: {cpu: 10m}
    hostNetwork: true
    os: {name: linux}
    readinessGates: [{conditionType: example.com/registered}]
    terminationGracePeriodSeconds: 7
    activeDeadlineSeconds: 3600
    nodeSelector: {disk: fast}
    resources: {requests: {cpu: "1"}, limits: {cpu: "2"}}
    resourceClaims: [{name: gpu, resourceClaimName: gpu-0}]
    initContainers:
    - {name: proxy, image: "example.com/proxy:1", restartPolicy: Always}
    containers:
    - name: web
      image: example.com/web:1
      imagePullPolicy: Never
      livenessProbe: {exec: {command: [PRIVATE]}, initialDelaySeconds: 31, timeoutSeconds: 32, periodSeconds: 33, failureThreshold: 34}
      readinessProbe: {httpGet: {port: 80, path: /PRIVATE, httpHeaders: [{name: Token, value: PRIVATE}]}}
      startupProbe: {tcpSocket: {port: 80, host: PRIVATE}, failureThreshold: 35}
      command: [PRIVATE]
      env: [{name: PASSWORD, value: PRIVATE}]
      ports: [{name: dns, containerPort: 53, hostPort: 53, protocol: UDP, hostIP: 127.0.0.1}]
      resources: {requests: {cpu: 250m, memory: 1.5Gi}, limits: {memory: 2e9}}
    volumes:
    - {name: secret, secret: {secretName: PRIVATE}}
    - {name: scratch, emptyDir: {}}
    - {name: host, hostPath: {path: /PRIVATE}}
    - {name: data, persistentVolumeClaim: {claimName: data}}
    - name: own
      ephemeral:
        volumeClaimTemplate:
          metadata: {labels: {use: own}}
          spec: {accessModes: [ReadWriteOnce], storageClassName: "", resources: &size {requests: {storage: 1Gi}}}
    - {name: gce, gcePersistentDisk: &gce {pdName: gce-1, readOnly: true}}
    - {name: ebs, awsElasticBlockStore: &ebs {volumeID: ebs-1, readOnly: true}}
    - {name: inline, csi: {driver: secrets.example.com, volumeAttributes: {key: PRIVATE}}}
    - {name: iscsi, iscsi: &iscsi {targetPortal: "127.0.0.1:3260", iqn: "iqn.2001-04.com.example:one", lun: 0, readOnly: true}}
    - {name: rbd, rbd: &rbd {monitors: ["127.0.0.1:6789"], image: rbd-1, pool: fast, readOnly: true}}
    - {name: cinder, cinder: &cinder {volumeID: cinder-1, readOnly: true}}
    - {name: vsphere, vsphereVolume: &vsphere {volumePath: vsphere-1}}
    - {name: azure, azureDisk: &azure {diskName: one, diskURI: "https://example.com/one.vhd", readOnly: true}}
    - {name: portworx, portworxVolume: &portworx {volumeID: portworx-1, readOnly: true}}
    tolerations:
    - {key: gone, operator: Equal, value: soon, effect: NoExecute, tolerationSeconds: 0}
    - {operator: Exists}
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution: &nodes
          nodeSelectorTerms:
          - matchExpressions:
            - {key: cores, operator: Gt, values: ["2"]}
            - {key: cores, operator: Lt, values: ["64"]}
            - {key: spot, operator: DoesNotExist}
            matchFields: [{key: metadata.name, operator: NotIn, values: [b1]}]
        preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 3, preference: {matchExpressions: [{key: disk, operator: Exists}]}}
      podAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector: &selector
            matchLabels: {app: web}
            matchExpressions: [{key: tier, operator: NotIn, values: [cache, db]}]
          namespaces: [one, two]
          namespaceSelector: {}
          topologyKey: zone
          matchLabelKeys: [same]
          mismatchLabelKeys: [other]
        preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 4, podAffinityTerm: {topologyKey: rack}}
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - {labelSelector: *selector, topologyKey: kubernetes.io/hostname}
        preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 5, podAffinityTerm: {labelSelector: {}, topologyKey: row}}
    topologySpreadConstraints:
    - maxSkew: 2
      minDomains: 3
      topologyKey: zone
      whenUnsatisfiable: DoNotSchedule
      labelSelector: *selector
      nodeAffinityPolicy: Ignore
      nodeTaintsPolicy: Honor
      matchLabelKeys: [revision]
    - {maxSkew: 1, topologyKey: rack, whenUnsatisfiable: ScheduleAnyway}
  status:
    phase: Running
    reason: Because
    resize: Infeasible
    startTime: "2024-01-02T00:00:00Z"
    conditions:
    - {type: Ready, status: "False", reason: "Not \"yet\" \U0001F600", lastTransitionTime: "2024-01-02T00:01:00Z"}
    - {type: PodScheduled, status: "False", reason: Unschedulable, lastTransitionTime: "2024-01-02T00:00:30Z"}
    - {type: DisruptionTarget, status: "True", reason: PreemptionByScheduler}
    initContainerStatuses:
    - {name: proxy, restartCount: 1, state: {waiting: {reason: CrashLoopBackOff}}, resources: {}}
    containerStatuses:
    - name: web
      restartCount: 2
      state: {terminated: {exitCode: -1, reason: OOMKilled}}
      allocatedResources: {cpu: 300m}
      resources: {requests: {cpu: 200m}}
    ephemeralContainerStatuses:
    - {name: debug, state: {terminated: {exitCode: 0}}}
- apiVersion: v1
  kind: Pod
  metadata: {name: gated, namespace: fields}
  spec:
    schedulingGates: [{name: example.com/one}, {name: example.com/two}]
    containers: &containers [{name: web, image: "example.com/web:1"}]
- apiVersion: v1
  kind: Pod
  metadata: {name: nominated, namespace: fields}
  spec: {containers: *containers}
  status: {nominatedNodeName: a1}
- apiVersion: v1
  kind: Pod
  metadata: {name: rejected, namespace: fields}
  spec: {nodeName: a1, containers: *containers}
  status: {phase: Failed, reason: OutOfmemory, message: PRIVATE}
- apiVersion: apps/v1
  kind: Deployment
  metadata: &web {name: web, namespace: fields}
  spec:
    replicas: 0
    minReadySeconds: 21
    paused: true
    strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 30%}}
    selector: *selector
    template: &template
      metadata:
        labels: {app: web}
        annotations: {karpenter.sh/do-not-disrupt: "true", checksum: PRIVATE}
      spec: {nodeName: a1, containers: *containers}
  status: {observedGeneration: 11}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata: *web
  spec: {replicas: 2, minReadySeconds: 22, selector: *selector, template: *template}
  status:
    observedGeneration: 12
    conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate, lastTransitionTime: "2024-01-02T00:02:00Z", message: PRIVATE}]
- apiVersion: v1
  kind: ReplicationController
  metadata: *web
  spec: {replicas: 3, minReadySeconds: 23, selector: {app: web}, template: *template}
  status:
    observedGeneration: 13
    conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate, message: PRIVATE}]
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: *web
  spec:
    replicas: 4
    minReadySeconds: 24
    selector: *selector
    template: *template
    podManagementPolicy: Parallel
    ordinals: {start: 5}
    volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOncePod], resources: *size}
  status: {observedGeneration: 14, updateRevision: web-2}
- apiVersion: apps/v1
  kind: DaemonSet
  metadata: *web
  spec: {minReadySeconds: 25, selector: *selector, template: *template}
  status: {observedGeneration: 15, desiredNumberScheduled: 7, updatedNumberScheduled: 6}
- apiVersion: batch/v1
  kind: Job
  metadata: *web
  spec:
    parallelism: 2
    completions: 9
    backoffLimit: 0
    completionMode: Indexed
    backoffLimitPerIndex: 1
    podReplacementPolicy: Failed
    suspend: true
    manualSelector: true
    selector: *selector
    template:
      <<: *template
      spec: {restartPolicy: Never, containers: *containers}
    podFailurePolicy:
      rules:
      - {action: FailJob, onExitCodes: {operator: In, values: [42]}}
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  status: {succeeded: 3, failed: 4}
- apiVersion: v1
  kind: Service
  metadata: *web
  spec: {selector: {app: web}, clusterIP: None, ports: [{name: a, port: 53, targetPort: dns}, {name: b, port: 80, targetPort: 8080}]}
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {<<: *web, labels: {read: on-request}}
  spec:
    scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    minReplicas: 2
    maxReplicas: 9
    metrics:
    - {type: Resource, resource: {name: cpu, target: &half {type: Utilization, averageUtilization: 50}}}
    - {type: ContainerResource, containerResource: {name: memory, container: web, target: *half}}
    - {type: Object, object: {describedObject: {apiVersion: v1, kind: Service, name: web}, metric: {name: PRIVATE}, target: {type: AverageValue, averageValue: "5"}}}
    - {type: External, external: {metric: {name: PRIVATE}, target: {type: Value, value: "5"}}}
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: respread-policy, namespace: fields, uid: tenant, labels: {a: PRIVATE}}
  data: {policy.yaml: "respread: {mode: report}", other: PRIVATE}
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: *web
  spec: {minAvailable: 50%, selector: *selector, unhealthyPodEvictionPolicy: AlwaysAllow}
  status: {observedGeneration: 16, disruptionsAllowed: 1, currentHealthy: 4, desiredHealthy: 3, expectedPods: 5}
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: none, namespace: fields}
  spec: {maxUnavailable: 0}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: data, namespace: fields, annotations: {pv.kubernetes.io/bind-completed: "yes"}}
  spec:
    accessModes: [ReadWriteOnce, ReadOnlyMany]
    resources: *size
    selector: *selector
    volumeName: csi
    storageClassName: fast
    volumeMode: Block
    volumeAttributesClassName: gold
  status: {phase: Bound}
- apiVersion: v1
  kind: ResourceQuota
  metadata: *web
  spec:
    hard: {pods: "10"}
    scopes: [NotBestEffort]
    scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}
  status: {hard: {pods: "9"}, used: {pods: "8"}}
- apiVersion: v1
  kind: LimitRange
  metadata: *web
  spec:
    limits:
    - type: Container
      max: {cpu: "8"}
      min: {cpu: 1m}
      default: {cpu: "4"}
      defaultRequest: {cpu: "2"}
      maxLimitRequestRatio: {cpu: "3"}
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: csi}
  spec:
    <<: &volume {capacity: {storage: 2Ti}, accessModes: [ReadWriteOnce]}
    csi: {driver: disk.example.com, volumeHandle: handle-1, volumeAttributes: {key: PRIVATE}}
    claimRef: {namespace: fields, name: data, uid: claim-uid}
    storageClassName: fast
    volumeMode: Block
    volumeAttributesClassName: gold
    nodeAffinity: {required: *nodes}
  status: {phase: Bound}
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: host}, spec: {<<: *volume, hostPath: {path: /PRIVATE}}}
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: gce}, spec: {<<: *volume, gcePersistentDisk: *gce}}
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: ebs}, spec: {<<: *volume, awsElasticBlockStore: *ebs}}
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: iscsi}, spec: {<<: *volume, iscsi: *iscsi}}
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: rbd}, spec: {<<: *volume, rbd: *rbd}}
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: cinder}, spec: {<<: *volume, cinder: *cinder}}
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: vsphere}, spec: {<<: *volume, vsphereVolume: *vsphere}}
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: azure}, spec: {<<: *volume, azureDisk: *azure}}
- {apiVersion: v1, kind: PersistentVolume, metadata: {name: portworx}, spec: {<<: *volume, portworxVolume: *portworx}}
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: fast, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
  provisioner: disk.example.com
  parameters: {key: PRIVATE}
  volumeBindingMode: WaitForFirstConsumer
  allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a, b]}]}]
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata: {name: a1}
  spec:
    drivers:
    - {name: disk.example.com, nodeID: a1, allocatable: {count: 0}}
    - {name: file.example.com, nodeID: a1}
- apiVersion: storage.k8s.io/v1
  kind: CSIDriver
  metadata: {name: disk.example.com}
  spec: {storageCapacity: true}
- apiVersion: storage.k8s.io/v1
  kind: CSIStorageCapacity
  metadata: *web
  nodeTopology: {matchLabels: {zone: a}}
  storageClassName: fast
  capacity: 10Ti
  maximumVolumeSize: "0"
- apiVersion: storage.k8s.io/v1
  kind: VolumeAttachment
  metadata: {name: attached}
  spec: {attacher: disk.example.com, nodeName: a1, source: {persistentVolumeName: csi}}
