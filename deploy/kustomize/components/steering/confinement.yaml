# Confines the right to patch nodes to the taint respread/steering:PreferNoSchedule.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: respread-steering
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes]}
  matchConditions:
    # In any namespace, since Kustomize cannot move a name inside an expression. The chart puts its
    # own account here.
    - name: respread
      expression: request.userInfo.username.matches('^system:serviceaccount:[^:]+:respread$')
  variables:
    # Every other taint, afterwards and before.
    - name: others
      expression: >-
        [object, oldObject].map(node, node.spec.?taints.orValue([]).filter(taint,
          taint.key != 'respread/steering' || taint.effect != 'PreferNoSchedule'))
  validations:
    - expression: variables.others[0] == variables.others[1]
      message: respread may change only the taint respread/steering, with the effect PreferNoSchedule
    - expression: >-
        [[dyn(object.spec), dyn(oldObject.spec)], [dyn(oldObject.spec), dyn(object.spec)]].all(pair,
          pair[0].all(key, key == 'taints' || (key in pair[1] && pair[0][key] == pair[1][key]))) &&
        object.metadata.?labels == oldObject.metadata.?labels &&
        object.metadata.?annotations == oldObject.metadata.?annotations &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers
      message: respread may change nothing of a node but its taints
