# For most clusters: all that cluster.yaml mends, and also zone spread for workloads that declare
# none, replicas that share a node, and uneven load.
#
# A workload's last Ready replica moves only by starting the new pod first. That, and steering, need
# more rights: see docs/install.md.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
  - name: recommended
    pluginConfig:
      - name: DefaultEvictor
        args:
          nodeFit: true
      - name: RemovePodsViolatingTopologySpreadConstraint
        args:
          constraints: [DoNotSchedule, ScheduleAnyway]
      - name: RemoveDuplicates
      # Nothing moves for load until a node is clearly idle: 10 points of CPU under the cluster's
      # mean, and 5 of memory. The others are then brought close to the mean, which fills it.
      - name: LowNodeUtilization
        args:
          useDeviationThresholds: true
          thresholds: {cpu: 10, memory: 5}
          targetThresholds: {cpu: 3, memory: 10}
          evictableNamespaces:
            exclude: [kube-system]
      - name: RemovePodsViolatingNodeAffinity
        args:
          nodeAffinityType: [requiredDuringSchedulingIgnoredDuringExecution]
      - name: RemovePodsViolatingInterPodAntiAffinity
      - name: RemovePodsViolatingNodeTaints
        args:
          # Leave these nodes to whoever closed them. Taints that pass by themselves never count.
          excludedTaints:
            - node.kubernetes.io/unschedulable
            - node.kubernetes.io/out-of-service
    plugins:
      balance:
        enabled:
          - RemovePodsViolatingTopologySpreadConstraint
          - RemoveDuplicates
          - LowNodeUtilization
      deschedule:
        enabled:
          - RemovePodsViolatingNodeAffinity
          - RemovePodsViolatingInterPodAntiAffinity
          - RemovePodsViolatingNodeTaints
respread:
  preflight: true
  surge: whenNeeded
  steering: true
  # Surge the pods that a drain by someone else would hang on, or take dark. A CronJob helps only at
  # its next run.
  assistDrains: true
  scratchStorage: true
  assumedConstraints:
    - {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway}
  curePodAffinity: true
  # Scratch volumes that a service mesh adds to every pod. They hold nothing worth keeping.
  ignoreLocalVolumes:
    - istio-envoy
    - istio-data
    - workload-socket
    - credential-socket
    - workload-certs
    - linkerd-identity-end-entity
    - linkerd-proxy-init-xtables-lock
