# What is granted only on request. confine-NAME.yaml goes with each.
preflight:
  - {apiGroups: [""], resources: [pods], verbs: [create]}
surge:
  - {apiGroups: [""], resources: [pods], verbs: [patch]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch]}
steering:
  - {apiGroups: [""], resources: [nodes], verbs: [patch]}
nomination:
  - {apiGroups: [""], resources: [pods], verbs: [patch]}
  - {apiGroups: [""], resources: [pods/status], verbs: [patch]}
