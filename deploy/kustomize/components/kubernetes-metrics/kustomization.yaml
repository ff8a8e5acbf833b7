# For a policy whose metricsProviders has the source KubernetesMetrics.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: ClusterRole, name: respread}
    patch: |
      - op: add
        path: /rules/-
        value: {apiGroups: [metrics.k8s.io], resources: [nodes, pods], verbs: [list]}
