apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: respread-nomination
spec:
  policyName: respread-nomination
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: respread-nomination
spec:
  policyName: respread-nomination
  paramRef:
    name: respread-nominations
    namespace: respread
    parameterNotFoundAction: Allow
