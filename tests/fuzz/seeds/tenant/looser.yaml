apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
nodeSelector: pool=shop
maxNoOfPodsToEvictTotal: 9
maxNoOfPodsToEvictPerNode: 9
maxNoOfPodsToEvictPerNamespace: 9
gracePeriodSeconds: 0
respread:
  mode: enforce
  maxInFlight: 9
  maxUnavailablePerWorkload: 100%
  maxSteeredNodes: 99
  maxMovesForRoom: 5
  nodeSettleTime: 0s
  minReadyTime: 0s
  minPendingTime: 0s
  quietTime: 0s
  replacementTimeout: 1s
  preflight: false
  surge: always
  steering: true
  evictForAutoscaler: true
  scratchStorage: true
  assistDrains: true
  curePodAffinity: true
  windows: [{days: [Mon-Fri], from: "09:00", to: "17:00", timeZone: Europe/Berlin}]
  assumedConstraints: [{topologyKey: topology.kubernetes.io/zone}]
