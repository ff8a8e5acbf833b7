# Lets respread move a pod that shares a ResourceClaim with another.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: ClusterRole, name: respread}
    patch: |
      - op: add
        path: /rules/-
        value: {apiGroups: [resource.k8s.io], resources: [resourceclaims], verbs: [list, watch]}
