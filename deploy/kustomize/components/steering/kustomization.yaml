# For a policy with steering: true.
#
# If you rename the ServiceAccount, rename it in confinement.yaml too, or the right is unconfined.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - confinement.yaml
  - binding.yaml
patches:
  - target: {kind: ClusterRole, name: respread}
    patch: |
      - op: add
        path: /rules/-
        value: {apiGroups: [""], resources: [nodes], verbs: [patch]}
