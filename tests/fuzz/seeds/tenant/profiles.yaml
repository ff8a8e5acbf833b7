apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
  - name: careful
    pluginConfig:
      - name: DefaultEvictor
        args: {minReplicas: 3}
      - name: RemovePodsViolatingTopologySpreadConstraint
    plugins:
      balance: {enabled: [RemovePodsViolatingTopologySpreadConstraint]}
