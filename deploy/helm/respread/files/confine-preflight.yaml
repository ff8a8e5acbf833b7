# Confines the right to create pods to dry runs.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: respread-preflight
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  matchConditions:
    # In any namespace, since Kustomize cannot move a name inside an expression. The chart puts its
    # own account here.
    - name: respread
      expression: request.userInfo.username.matches('^system:serviceaccount:[^:]+:respread$')
  validations:
    - expression: request.?dryRun.orValue(false)
      message: respread may create a pod only as a dry run
