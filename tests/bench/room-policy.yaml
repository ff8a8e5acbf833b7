# For the shape that has Pending pods. No move for room may break a spread constraint.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
respread:
  makeRoomFor: [PendingPods]
  steering: true
profiles:
- name: spread
  pluginConfig:
  - name: RemovePodsViolatingTopologySpreadConstraint
    args: {constraints: [DoNotSchedule, ScheduleAnyway]}
  plugins:
    balance: {enabled: [RemovePodsViolatingTopologySpreadConstraint]}
