apiVersion: v1
kind: ServiceAccount
metadata:
  name: respread
  # As in the bindings' subjects, or Kustomize would not move them to another namespace with it.
  namespace: respread
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: respread
rules:
  # The cluster as the scheduler sees it.
  - apiGroups: [""]
    resources: [namespaces, pods]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources:
      - limitranges
      - nodes
      - persistentvolumeclaims
      - persistentvolumes
      - replicationcontrollers
      - resourcequotas
      - services
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [csidrivers, csinodes, csistoragecapacities, storageclasses, volumeattachments]
    verbs: [list, watch]
  # An eviction honours disruption budgets. respread may not delete a pod.
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: respread
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: respread
subjects:
  - kind: ServiceAccount
    name: respread
    namespace: respread
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: respread-state
rules:
  # RBAC cannot limit create to a name.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [respread-state, respread-history]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: respread-state
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: respread-state
subjects:
  - kind: ServiceAccount
    name: respread
    namespace: respread
