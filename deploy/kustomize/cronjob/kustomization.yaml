# One cycle every ten minutes.
#
# It starts in mode report and evicts nothing. ../base/policy.yaml says how to turn evictions on.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: respread
labels:
  - pairs: {app.kubernetes.io/name: respread}
    includeSelectors: false
    includeTemplates: true
resources:
  - ../base
  - cronjob.yaml
