# respread writes its entries here. It is empty between moves.
apiVersion: v1
kind: ConfigMap
metadata:
  name: respread-nominations
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: respread-nomination
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [respread-nominations]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: respread-nomination
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: respread-nomination
subjects:
  - kind: ServiceAccount
    name: respread
