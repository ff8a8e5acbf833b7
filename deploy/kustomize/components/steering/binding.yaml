apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: respread-steering
spec:
  policyName: respread-steering
  validationActions: [Deny]
