apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: respread-surge
spec:
  policyName: respread-surge
  validationActions: [Deny]
