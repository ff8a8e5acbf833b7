# For a policy with steering: nomination, on Kubernetes 1.36 or later. It needs the component
# preflight too. If you use surge, list that after this one.
#
# If you rename the ServiceAccount, rename it in confinement.yaml too, or the rights are unconfined.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - confinement.yaml
  - binding.yaml
  - policy.yaml
  - config-map.yaml
configurations:
  - namespace-fields.yaml
patches:
  - target: {kind: ClusterRole, name: respread}
    patch: |
      - op: add
        path: /rules/-
        value: {apiGroups: [""], resources: [pods, pods/status], verbs: [patch]}
