# For a policy whose Prometheus token is in the Secret respread-prometheus, in respread's namespace.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Role, name: respread-state}
    patch: |
      - op: add
        path: /rules/-
        value:
          apiGroups: [""]
          resources: [secrets]
          resourceNames: [respread-prometheus]
          verbs: [get]
