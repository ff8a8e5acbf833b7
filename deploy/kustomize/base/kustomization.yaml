# What both overlays share. Install ../cronjob or ../deployment, not this.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: respread
resources:
  - namespace.yaml
  - rbac.yaml
configMapGenerator:
  - name: respread
    files:
      - policy.yaml
  # Add one file for each namespace that has its own policy, named NAMESPACE.yaml.
  - name: respread-namespaces
generatorOptions:
  # respread reloads its policies, so a change needs no new name and no restart.
  disableNameSuffixHash: true
