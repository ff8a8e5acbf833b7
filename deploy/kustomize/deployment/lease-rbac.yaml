apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: respread-lease
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [respread]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: respread-lease
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: respread-lease
subjects:
  - kind: ServiceAccount
    name: respread
    namespace: respread
