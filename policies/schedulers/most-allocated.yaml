# A scheduler that fills busy nodes first. kube-scheduler and respread both read this file.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
  - schedulerName: default-scheduler
    plugins:
      score:
        # Enough to outweigh the built-in spreading of replicas over nodes.
        enabled:
          - {name: NodeResourcesFit, weight: 5}
        disabled:
          - name: NodeResourcesBalancedAllocation
    pluginConfig:
      - name: NodeResourcesFit
        args:
          scoringStrategy:
            type: MostAllocated
            resources:
              - {name: cpu, weight: 1}
              - {name: memory, weight: 1}
