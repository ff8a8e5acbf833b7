# What respread cleanup needs, besides the right to patch what it takes a mark from.
- apiGroups: [""]
  resources: [nodes, pods]
  verbs: [list]
- apiGroups: [apps]
  resources: [replicasets]
  verbs: [list]
# A released pod whose ReplicaSet is gone is evicted, unless a namespace is paused.
- apiGroups: [""]
  resources: [namespaces, pods]
  verbs: [get]
- apiGroups: [""]
  resources: [pods/eviction]
  verbs: [create]
