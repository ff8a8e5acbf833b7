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
    - name: ours
      expression: "['respread/released-at', 'respread/released-by', 'respread/released-until']"
    # The one option that respread may put in front of each of Argo CD's lists.
    - name: argo
      expression: >-
        {'argocd.argoproj.io/sync-options': 'Prune=false',
         'argocd.argoproj.io/compare-options': 'IgnoreExtraneous'}
    - name: cost
      expression: "'controller.kubernetes.io/pod-deletion-cost'"
    # The values of those two labels, afterwards and before.
    - name: hashes
      expression: >-
        [object, oldObject].map(pod, variables.labels.filter(key,
          pod.metadata.?labels[?key].hasValue()).map(key, pod.metadata.labels[key]))
    # For a release or its undoing, the pod as it is when released and when not. Otherwise empty.
    - name: change
      expression: >-
        [[object, oldObject], [oldObject, object]].filter(pair,
          pair[0].metadata.?labels[?'respread/released'].hasValue() &&
          !pair[1].metadata.?labels[?'respread/released'].hasValue())
    # The pod's controller, in a list of one or none, in the same order.
    - name: controllers
      expression: >-
        variables.change.map(pair, pair.map(pod,
          pod.metadata.?ownerReferences.orValue([]).filter(owner, owner.?controller.orValue(false))))
  validations:
    # Lifting its own scheduling gate is left to respread, for steering by nomination.
    - expression: >-
        (object.spec == oldObject.spec ||
         (object.spec.?schedulingGates.orValue([]) ==
            oldObject.spec.?schedulingGates.orValue([]).filter(gate, gate.name != 'respread/nomination') &&
          [[dyn(object.spec), dyn(oldObject.spec)], [dyn(oldObject.spec), dyn(object.spec)]].all(pair,
            pair[0].all(key, key == 'schedulingGates' || (key in pair[1] && pair[0][key] == pair[1][key]))))) &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers
      message: respread may change only a pod's labels, annotations and controller
    - expression: >-
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences ||
        (object.metadata.?ownerReferences.orValue([]).filter(owner, !owner.?controller.orValue(false)) ==
           oldObject.metadata.?ownerReferences.orValue([]).filter(owner, !owner.?controller.orValue(false)) &&
         variables.controllers.exists(pair,
           pair[0].exists(deployment,
             deployment.apiVersion == 'apps/v1' && deployment.kind == 'Deployment' &&
             pair[1].all(set, set.apiVersion == 'apps/v1' && set.kind == 'ReplicaSet' &&
               variables.hashes[1].exists(hash, set.name == deployment.name + '-' + hash))) &&
           (size(pair[1]) == 1 || 'respread/released' in oldObject.metadata.labels)))
      message: respread may only hand a pod from its ReplicaSet to its Deployment, and back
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
          pair[0].metadata.?annotations.orValue({}).all(key,
            key in variables.ours || key in variables.argo || key == variables.cost ||
            pair[0].metadata.annotations[?key] == pair[1].metadata.?annotations[?key]))
      message: respread may change only the annotations of a surge
    - expression: >-
        [object, oldObject].exists(pod, pod.metadata.?labels[?'respread/released'].hasValue()) ||
        variables.ours.all(key,
          object.metadata.?annotations[?key] == oldObject.metadata.?annotations[?key])
      message: respread may put its own annotations only on a released pod
    - expression: >-
        variables.argo.all(key,
          object.metadata.?annotations[?key] == oldObject.metadata.?annotations[?key] ||
          variables.change.exists(pair,
            pair[0].metadata.?annotations[?key].orValue('') == variables.argo[key] +
              pair[1].metadata.?annotations[?key].optMap(rest, ',' + rest).orValue('')))
      message: respread may only add its own option for Argo CD as it releases a pod, and take it off
    - expression: >-
        object.metadata.?annotations[?variables.cost] == oldObject.metadata.?annotations[?variables.cost] ||
        [object, oldObject].exists(pod,
          pod.metadata.?annotations[?variables.cost].orValue('') == '-2147483648')
      message: respread may only set the lowest deletion cost, and take that back
