# Confines the rights to patch pods and their status to lifting the gate respread/nomination, and to
# nominating a node for a pod that has that gate.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: respread-nomination
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods, pods/status]}
  matchConditions:
    # In any namespace, since Kustomize cannot move a name inside an expression. The chart puts its
    # own account here.
    - name: respread
      expression: request.userInfo.username.matches('^system:serviceaccount:[^:]+:respread$')
  variables:
    # Whether the surge's policy is installed too. It then says what may change in a pod's metadata.
    - name: surges
      expression: "false"
    - name: ofStatus
      expression: request.?subResource.orValue('') == 'status'
    # The names of the gates, afterwards and before.
    - name: gates
      expression: "[object, oldObject].map(pod, pod.spec.?schedulingGates.orValue([]).map(gate, gate.name))"
  validations:
    - expression: >-
        object.spec == oldObject.spec ||
        (variables.gates[0] == variables.gates[1].filter(name, name != 'respread/nomination') &&
         [[dyn(object.spec), dyn(oldObject.spec)], [dyn(oldObject.spec), dyn(object.spec)]].all(pair,
           pair[0].all(key, key == 'schedulingGates' || (key in pair[1] && pair[0][key] == pair[1][key]))))
      message: respread may change nothing of a pod's spec but to lift the gate respread/nomination
    - expression: >-
        !variables.ofStatus ||
        ('respread/nomination' in variables.gates[1] &&
         [[dyn(object.status), dyn(oldObject.status)], [dyn(oldObject.status), dyn(object.status)]].all(pair,
           pair[0].all(key, key == 'nominatedNodeName' || (key in pair[1] && pair[0][key] == pair[1][key]))))
      message: respread may set only nominatedNodeName, and only on a pod that has the gate respread/nomination
    - expression: >-
        (variables.surges && !variables.ofStatus) ||
        (object.metadata.?labels == oldObject.metadata.?labels &&
         object.metadata.?annotations == oldObject.metadata.?annotations &&
         object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
         object.metadata.?finalizers == oldObject.metadata.?finalizers)
      message: >-
        respread may change a pod's metadata only for a surge; with Kustomize, list the component
        surge after nomination
