# What every-field.yaml cannot hold: the fields of releases after 1.34, and the kind that older
# releases lack.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata: {name: newer}
  status: {declaredFeatures: [RestartAllContainersOnContainerExits]}
- apiVersion: v1
  kind: Pod
  metadata: {name: newer, namespace: fields}
  spec:
    workloadRef: {name: training, podGroup: workers}
    schedulingGroup: {podGroupName: workers}
    volumes: [{name: model, image: {reference: "example.com/model:1"}}]
    containers:
    - {name: main, restartPolicyRules: [{action: RestartAllContainers}]}
  status:
    extendedResourceClaimStatus: {resourceClaimName: newer-gpu}
    allocatedResources: {cpu: "2"}
    resources: {requests: {cpu: "1"}}
- apiVersion: storage.k8s.io/v1
  kind: CSIDriver
  metadata: {name: newer.example.com}
  spec: {preventPodSchedulingIfMissing: true}
- apiVersion: resource.k8s.io/v1
  kind: ResourceClaim
  metadata: {name: gpu-0, namespace: fields}
  status:
    allocation:
      nodeSelector:
        nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [newer]}]}]
    reservedFor: [{resource: pods, name: full}]
