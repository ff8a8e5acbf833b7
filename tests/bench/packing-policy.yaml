# For the shape that has light nodes. No move for packing may break a spread constraint.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
respread:
  steering: nomination
profiles:
- name: packing
  pluginConfig:
  - name: RemovePodsViolatingTopologySpreadConstraint
    args: {constraints: [DoNotSchedule, ScheduleAnyway]}
  - name: HighNodeUtilization
    args: {thresholds: {cpu: 30}}
  plugins:
    balance: {enabled: [RemovePodsViolatingTopologySpreadConstraint, HighNodeUtilization]}
