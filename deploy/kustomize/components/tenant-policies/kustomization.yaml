# For a policy with tenantPolicies: lets respread read the ConfigMaps named respread-policy.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: ClusterRole, name: respread}
    patch: |
      - op: add
        path: /rules/-
        value:
          apiGroups: [""]
          resources: [configmaps]
          resourceNames: [respread-policy]
          verbs: [list, watch]
