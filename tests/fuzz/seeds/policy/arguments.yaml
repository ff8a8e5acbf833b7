apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
nodeSelector: pool in (a,b)
maxNoOfPodsToEvictPerNode: 2
metricsProviders: [{source: KubernetesMetrics}]
respread:
  mode: report
  maxUnavailablePerWorkload: 10%
  nodeSettleTime: 1m30s
  windows: [{days: [Sat], from: "22:00", to: "06:00", timeZone: Europe/Berlin}]
  assumedConstraints: [{topologyKey: zone, maxSkew: 1}]
profiles:
- name: all
  pluginConfig:
  - name: DefaultEvictor
    args: {minPodAge: 5m, priorityThreshold: {value: 10}, labelSelector: &s {matchExpressions: [{key: a, operator: In, values: [b]}]}, podProtections: {extraEnabled: [PodsWithPVC]}}
  - {name: PodLifeTime, args: {maxPodLifeTimeSeconds: 60, states: [Pending], labelSelector: *s, namespaces: {include: [shop]}}}
  - {name: RemoveFailedPods, args: {exitCodes: [1], reasons: [Error]}}
  - {name: LowNodeUtilization, args: {thresholds: {cpu: 20.5}, targetThresholds: {cpu: 50}}}
  plugins:
    deschedule: {enabled: [PodLifeTime, RemoveFailedPods]}
    balance: {enabled: [LowNodeUtilization, RemoveDuplicates]}
