# The rules of policies/cluster.yaml, in mode report.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
  - name: default
    pluginConfig:
      - name: DefaultEvictor
        args:
          nodeFit: true
          # Moving a workload's only replica would take it down.
          minReplicas: 2
      - name: RemovePodsViolatingTopologySpreadConstraint
        args:
          constraints: [DoNotSchedule, ScheduleAnyway]
      - name: RemovePodsViolatingNodeAffinity
        args:
          nodeAffinityType: [requiredDuringSchedulingIgnoredDuringExecution]
      - name: RemovePodsViolatingInterPodAntiAffinity
      - name: RemovePodsViolatingNodeTaints
        args:
          # Leave these nodes to whoever closed them. Taints that pass by themselves never count.
          excludedTaints:
            - node.kubernetes.io/unschedulable
            - node.kubernetes.io/out-of-service
    plugins:
      balance:
        enabled:
          - RemovePodsViolatingTopologySpreadConstraint
      deschedule:
        enabled:
          - RemovePodsViolatingNodeAffinity
          - RemovePodsViolatingInterPodAntiAffinity
          - RemovePodsViolatingNodeTaints
respread:
  # Nothing is evicted yet: the log shows what would move. To turn evictions on, list a few
  # namespaces under enforceNamespaces, or set the mode to enforce, and apply again.
  mode: report
  enforceNamespaces: []
  curePodAffinity: true
  # Scratch volumes that a service mesh adds to every pod. They hold nothing worth keeping.
  ignoreLocalVolumes:
    - istio-envoy
    - istio-data
    - workload-socket
    - credential-socket
    - workload-certs
    - linkerd-identity-end-entity
    - linkerd-proxy-init-xtables-lock
