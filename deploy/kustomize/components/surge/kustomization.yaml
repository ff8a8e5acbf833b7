# For a policy whose surge is whenNeeded or always.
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
        value: {apiGroups: [""], resources: [pods], verbs: [patch]}
      - op: add
        path: /rules/-
        value: {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch]}
  # If the component nomination is listed before this one, its policy leaves metadata to ours.
  - target: {kind: ValidatingAdmissionPolicy, name: respread-nomination}
    patch: |
      - {op: replace, path: /spec/variables/0/expression, value: "true"}
