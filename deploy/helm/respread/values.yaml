# Values that descheduler's chart also has keep their names and meaning.

# CronJob or Deployment.
kind: CronJob

image:
  # Build deploy/Dockerfile, push it, and name it here.
  repository: respread
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
imagePullSecrets: []

# For a CronJob.
schedule: "*/10 * * * *"
timeZone: ""
suspend: false
startingDeadlineSeconds: 300
activeDeadlineSeconds: 900 # keep it above cycle-timeout
successfulJobsHistoryLimit: 3
failedJobsHistoryLimit: 1
ttlSecondsAfterFinished: null

# For a Deployment.
deschedulingInterval: 5m
replicas: 1
leaderElection:
  enabled: true
  leaseDuration: ""
  renewDeadline: ""
  retryPeriod: ""
  resourceLock: ""
  resourceName: "" # the release's full name
  resourceNamespace: "" # the release's

# More flags, without their dashes, such as {logging-format: json, cycle-timeout: 5m}.
cmdOptions: {}

# Start from policies/recommended.yaml, with the rights that it needs. Its profiles replace those
# below; whatever else deschedulerPolicy sets, the mode included, still applies. Where the cluster
# serves MutatingAdmissionPolicy, it steers by nomination and gets no right to patch nodes.
recommended: false

# The cluster's policy. Helm merges your maps into this one, and your lists replace these.
deschedulerPolicyAPIVersion: descheduler/v1alpha2
deschedulerPolicy:
  profiles:
    - name: default
      pluginConfig:
        - name: DefaultEvictor
          args:
            nodeFit: true
            # Moving a workload's only replica would take it down.
            minReplicas: 2
        - name: RemovePodsViolatingTopologySpreadConstraint
          args:
            constraints: [DoNotSchedule, ScheduleAnyway]
        - name: RemovePodsViolatingNodeAffinity
          args:
            nodeAffinityType: [requiredDuringSchedulingIgnoredDuringExecution]
        - name: RemovePodsViolatingInterPodAntiAffinity
        - name: RemovePodsViolatingNodeTaints
          args:
            # Leave these nodes to whoever closed them. Taints that pass by themselves never count.
            excludedTaints:
              - node.kubernetes.io/unschedulable
              - node.kubernetes.io/out-of-service
      plugins:
        balance:
          enabled:
            - RemovePodsViolatingTopologySpreadConstraint
        deschedule:
          enabled:
            - RemovePodsViolatingNodeAffinity
            - RemovePodsViolatingInterPodAntiAffinity
            - RemovePodsViolatingNodeTaints
  respread:
    # Nothing is evicted until this is enforce, or enforceNamespaces lists a namespace.
    mode: report
    curePodAffinity: true
    # Scratch volumes that a service mesh adds to every pod. They hold nothing worth keeping.
    ignoreLocalVolumes:
      - istio-envoy
      - istio-data
      - workload-socket
      - credential-socket
      - workload-certs
      - linkerd-identity-end-entity
      - linkerd-proxy-init-xtables-lock

# A policy for each namespace that has its own, as a map or as the text of its file:
#   shop:
#     maxNoOfPodsToEvictPerNamespace: 2
namespacePolicies: {}

# The scheduler's KubeSchedulerConfiguration, where it is not the default, as a map or as text.
schedulerConfig: {}

nameOverride: ""
fullnameOverride: ""
commonLabels: {}
rbac:
  create: true
  # Each of these rights comes with a ValidatingAdmissionPolicy that confines it. A policy that
  # turns the setting of the same name on gets it too. After turning surge or steering off, keep
  # its right for one more run, which undoes what is left.
  preflight: false # create pods, as dry runs
  surge: false # patch pods' labels and annotations; read HorizontalPodAutoscalers
  steering: false # patch nodes' taints
  # For steering: nomination. It installs a MutatingAdmissionPolicy, and includes preflight.
  nomination: false # lift respread's scheduling gate from a pod, and nominate its node
  # Read ResourceClaims, so that a pod that shares one with another can move.
  resourceClaims: false
  # Read the ConfigMaps named respread-policy. A policy with tenantPolicies gets this too.
  tenantPolicies: false
serviceAccount:
  create: true
  name: ""
  annotations: {}

# Enough for 5,000 nodes and 150,000 pods; see docs/performance.md.
resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 512Mi}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
affinity: {}
tolerations: []
topologySpreadConstraints: []

# A headless Service for a Deployment's /metrics. serviceMonitor implies it.
service:
  enabled: false
# These two need the Prometheus Operator. A CronJob has nothing to scrape: see --pushgateway.
serviceMonitor:
  enabled: false
  interval: ""
  additionalLabels: {}
prometheusRule:
  enabled: false
  additionalLabels: {}
# files/dashboard.json as a ConfigMap, with the labels by which Grafana's sidecar finds it.
grafanaDashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
