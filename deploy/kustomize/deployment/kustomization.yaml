# A leader and a standby that watch the cluster, and act as soon as a node returns.
#
# It starts in mode report and evicts nothing. ../base/policy.yaml says how to turn evictions on.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: respread
labels:
  - pairs: {app.kubernetes.io/name: respread}
    includeSelectors: true
    includeTemplates: true
resources:
  - ../base
  - deployment.yaml
  - lease-rbac.yaml
  - service.yaml
