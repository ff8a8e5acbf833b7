# Empties nodes that are at most half requested, so that an autoscaler can remove them. It works with
# the default scheduler, and stops while the cluster could still lose any one zone.
#
# Steering and surge need more rights: see docs/install.md.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
  - name: packing
    pluginConfig:
      - name: DefaultEvictor
      # No move for packing may then spoil a workload's spread.
      - name: RemovePodsViolatingTopologySpreadConstraint
        args:
          constraints: [DoNotSchedule, ScheduleAnyway]
      - name: HighNodeUtilization
        args:
          thresholds: {cpu: 50, memory: 50}
    plugins:
      balance:
        enabled: [RemovePodsViolatingTopologySpreadConstraint, HighNodeUtilization]
respread:
  # Taints empty at most maxSteeredNodes nodes at a time. `nomination` has no such limit, and packs
  # tighter.
  steering: true
  # A workload's last Ready replica moves only by starting the new pod first.
  surge: whenNeeded
  # In a cluster of one zone nothing is packed. Write kubernetes.io/hostname there instead.
  keepRoomForLossOf: topology.kubernetes.io/zone
  # With prices, the dearest nodes go first, and reports say what is saved.
  # nodePrices:
  #   - {nodeSelector: node.kubernetes.io/instance-type=m6i.2xlarge, hourly: 0.384}
