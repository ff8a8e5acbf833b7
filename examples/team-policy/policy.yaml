apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
  - name: default
    pluginConfig:
      - name: RemovePodsViolatingTopologySpreadConstraint
    plugins:
      balance: {enabled: [RemovePodsViolatingTopologySpreadConstraint]}
respread:
  tenantPolicies: true
