# Confines the right to patch pods to releasing one from its ReplicaSet, and undoing that.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: respread-surge
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods]}
  matchConditions:
    # In any namespace, since Kustomize cannot move a name inside an expression. The chart puts its
    # own account here.
    - name: respread
      expression: request.userInfo.username.matches('^system:serviceaccount:[^:]+:respread$')
  variables:
    - name: labels
      expression: "['pod-template-hash', 'respread/released']"
    - name: annotations
      expression: >-
        ['respread/released-at', 'respread/released-by', 'argocd.argoproj.io/sync-options',
         'controller.kubernetes.io/pod-deletion-cost']
    # The values of those two labels, afterwards and before.
    - name: hashes
      expression: >-
        [object, oldObject].map(pod, variables.labels.filter(key,
          pod.metadata.?labels[?key].hasValue()).map(key, pod.metadata.labels[key]))
  validations:
    - expression: >-
        object.spec == oldObject.spec &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers
      message: respread may change only a pod's labels and annotations
    - expression: >-
        [[object, oldObject], [oldObject, object]].all(pair,
          pair[0].metadata.?labels.orValue({}).all(key, key in variables.labels ||
            pair[0].metadata.labels[?key] == pair[1].metadata.?labels[?key]))
      message: respread may change only the labels pod-template-hash and respread/released
    - expression: >-
        variables.hashes[0].all(hash, hash in variables.hashes[1]) &&
        (size(variables.hashes[0]) > 0 || size(variables.hashes[1]) == 0)
      message: respread may only move a pod's hash between pod-template-hash and respread/released
    - expression: >-
        [[object, oldObject], [oldObject, object]].all(pair,
          pair[0].metadata.?annotations.orValue({}).all(key, key in variables.annotations ||
            pair[0].metadata.annotations[?key] == pair[1].metadata.?annotations[?key]))
      message: respread may change only the annotations of a surge
