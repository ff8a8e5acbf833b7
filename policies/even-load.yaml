# Moves pods from busy nodes to idle ones, as after a scale-up, without undoing their spread.
#
# A node is idle when all its requests are 15 points under the cluster's mean, and busy when any
# is 15 points over.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
maxNoOfPodsToEvictPerNode: 5
profiles:
  - name: even-load
    pluginConfig:
      - name: DefaultEvictor
        args:
          minReplicas: 2
          minPodAge: 10m
      - name: RemovePodsViolatingTopologySpreadConstraint
        args:
          constraints: [DoNotSchedule, ScheduleAnyway]
      - name: LowNodeUtilization
        args:
          useDeviationThresholds: true
          thresholds: {cpu: 15, memory: 15}
          targetThresholds: {cpu: 15, memory: 15}
          evictableNamespaces:
            exclude: [kube-system]
    plugins:
      balance:
        enabled: [RemovePodsViolatingTopologySpreadConstraint, LowNodeUtilization]
