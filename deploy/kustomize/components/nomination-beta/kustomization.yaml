# In place of ../nomination on Kubernetes 1.34 and 1.35, where kube-apiserver must be run with
# --feature-gates=MutatingAdmissionPolicy=true --runtime-config=admissionregistration.k8s.io/v1beta1=true
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
components:
  - ../nomination
patches:
  - target: {kind: MutatingAdmissionPolicy.*, name: respread-nomination}
    patch: |
      - {op: replace, path: /apiVersion, value: admissionregistration.k8s.io/v1beta1}
