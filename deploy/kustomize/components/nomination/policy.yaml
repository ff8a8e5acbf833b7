# Gates the new pods of each owner whose UID is in respread's ConfigMap, until the deadline there.
# Every pod creation passes through it, so whatever goes wrong leaves the pod as it was.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: respread-nomination
spec:
  failurePolicy: Ignore
  reinvocationPolicy: Never
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  matchConditions:
    # CEL has no clock, but the API server stamps the managed fields with the time of the request.
    # A deadline that is too far off to be respread's does not count.
    # The API server refuses a pod that has both a node and a gate, or the same gate twice.
    - name: expected
      expression: >-
        has(params.data) &&
        object.metadata.?ownerReferences.orValue([]).exists(owner,
          owner.?controller.orValue(false) && owner.uid in params.data &&
          [timestamp(params.data[owner.uid]) - timestamp(dyn(object).metadata.managedFields[0].time)]
            .all(left, left > duration('0s') && left <= duration('15s'))) &&
        object.spec.?nodeName.orValue('') == '' &&
        !object.spec.?schedulingGates.orValue([]).exists(gate, gate.name == 'respread/nomination')
  mutations:
    # The values must be plain maps. A typed one in a list makes the API server refuse the pod,
    # despite the failurePolicy.
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          has(object.spec.schedulingGates)
            ? [JSONPatch{op: 'add', path: '/spec/schedulingGates/-', value: {'name': 'respread/nomination'}}]
            : [JSONPatch{op: 'add', path: '/spec/schedulingGates', value: [{'name': 'respread/nomination'}]}]
