# Empties nodes that are under 30% requested, so that an autoscaler can remove them.
#
# The default scheduler prefers empty nodes and would send the pods straight back, so this needs a
# scheduler that packs. Run kube-scheduler with schedulers/most-allocated.yaml, and give respread
# the same file as --scheduler-config.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
  - name: bin-packing
    pluginConfig:
      - name: DefaultEvictor
        args:
          # Moving a workload's only replica would take it down.
          minReplicas: 2
          minPodAge: 10m
      - name: RemovePodsViolatingTopologySpreadConstraint
      - name: HighNodeUtilization
        args:
          thresholds: {cpu: 30, memory: 30}
    plugins:
      balance:
        enabled: [RemovePodsViolatingTopologySpreadConstraint, HighNodeUtilization]
