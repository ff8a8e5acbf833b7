# Brings pods back to where they would rather be, such as spot nodes once those have returned, or
# beside the cache that they talk to. It keeps to nights and weekends.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
  - name: preferences
    pluginConfig:
      - name: DefaultEvictor
        args:
          minReplicas: 2
      - name: RemovePodsViolatingTopologySpreadConstraint
        args:
          constraints: [DoNotSchedule, ScheduleAnyway]
      - name: RemovePodsViolatingNodeAffinity
        args:
          nodeAffinityType:
            - requiredDuringSchedulingIgnoredDuringExecution
            - preferredDuringSchedulingIgnoredDuringExecution
    plugins:
      balance:
        enabled: [RemovePodsViolatingTopologySpreadConstraint]
      deschedule:
        enabled: [RemovePodsViolatingNodeAffinity]
respread:
  curePodAffinity: true
  curePreferredPodAffinity: true
  nodeSettleTime: 15m
  windows:
    - {from: "22:00", to: "06:00", timeZone: UTC}
    - {days: [Sat, Sun], timeZone: UTC}
