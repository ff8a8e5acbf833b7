apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: respread-preflight
spec:
  policyName: respread-preflight
  validationActions: [Deny]
