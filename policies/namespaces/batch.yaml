# Its own strategies in place of the cluster's: clear away failed pods, and mend hard spread.
# The cluster's DefaultEvictor still applies.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
  - name: batch
    pluginConfig:
      - name: RemoveFailedPods
        args:
          minPodLifetimeSeconds: 600
      - name: RemovePodsViolatingTopologySpreadConstraint
    plugins:
      deschedule:
        enabled: [RemoveFailedPods]
      balance:
        enabled: [RemovePodsViolatingTopologySpreadConstraint]
