# Clears away pods that have failed or are stuck. It rebalances nothing.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
maxNoOfPodsToEvictTotal: 50
profiles:
  - name: clean-up
    pluginConfig:
      - name: DefaultEvictor
        args:
          podProtections:
            defaultDisabled: [FailedBarePods]
      - name: RemoveFailedPods
        args:
          minPodLifetimeSeconds: 3600
          # A Job's failed pods hold the logs that say why.
          excludeOwnerKinds: [Job]
      - name: RemovePodsHavingTooManyRestarts
        args:
          podRestartThreshold: 100
          states: [CrashLoopBackOff]
          includingInitContainers: true
      - name: PodLifeTime
        args:
          maxPodLifeTimeSeconds: 1800
          states: [ContainerCreating]
    plugins:
      deschedule:
        enabled: [RemoveFailedPods, RemovePodsHavingTooManyRestarts, PodLifeTime]
