# Also spreads workloads that declare no constraint: evenly over zones, and apart on nodes.
#
# The scheduler does not know an assumed constraint, so a pod moves only if it would land better
# anyway. For the rest, the report names the constraint to add.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
  - name: spread
    pluginConfig:
      - name: DefaultEvictor
        args:
          minReplicas: 2
      - name: RemovePodsViolatingTopologySpreadConstraint
        args:
          constraints: [DoNotSchedule, ScheduleAnyway]
      - name: RemoveDuplicates
    plugins:
      balance:
        enabled: [RemovePodsViolatingTopologySpreadConstraint, RemoveDuplicates]
respread:
  assumedConstraints:
    - topologyKey: topology.kubernetes.io/zone
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
