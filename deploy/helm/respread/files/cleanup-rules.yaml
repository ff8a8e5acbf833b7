# What respread cleanup needs, besides the right to patch what it takes a mark from.
- apiGroups: [""]
  resources: [nodes, pods]
  verbs: [list]
- apiGroups: [apps]
  resources: [replicasets]
  verbs: [list]
# An undo evicts the new pod. A released pod whose ReplicaSet is gone is evicted too, unless a
# namespace is paused.
- apiGroups: [""]
  resources: [namespaces, pods]
  verbs: [get]
- apiGroups: [""]
  resources: [pods/eviction]
  verbs: [create]
