# Every strategy is on, and looks at every pod or node.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
respread:
  curePodAffinity: true
  curePreferredPodAffinity: true
profiles:
- name: all
  pluginConfig:
  - name: RemovePodsViolatingTopologySpreadConstraint
    args: {constraints: [DoNotSchedule, ScheduleAnyway]}
  - name: RemoveDuplicates
  - name: LowNodeUtilization
    args: {thresholds: {cpu: 20}, targetThresholds: {cpu: 75}}
  - name: RemovePodsViolatingInterPodAntiAffinity
  - name: RemovePodsViolatingNodeAffinity
    args:
      nodeAffinityType:
      - requiredDuringSchedulingIgnoredDuringExecution
      - preferredDuringSchedulingIgnoredDuringExecution
  - name: RemovePodsViolatingNodeTaints
  - name: RemovePodsHavingTooManyRestarts
    args: {podRestartThreshold: 100}
  - name: PodLifeTime
    args: {maxPodLifeTimeSeconds: 2000000000}
  - name: RemoveFailedPods
  plugins:
    balance:
      enabled: [RemovePodsViolatingTopologySpreadConstraint, RemoveDuplicates, LowNodeUtilization]
    deschedule:
      enabled:
      - RemovePodsViolatingInterPodAntiAffinity
      - RemovePodsViolatingNodeAffinity
      - RemovePodsViolatingNodeTaints
      - RemovePodsHavingTooManyRestarts
      - PodLifeTime
      - RemoveFailedPods
- name: packing
  pluginConfig:
  - name: HighNodeUtilization
    args: {thresholds: {cpu: 5}}
  plugins:
    balance: {enabled: [HighNodeUtilization]}
