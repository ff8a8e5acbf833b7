# Kustomize renames this object when an overlay sets another namespace. Before you point it at a
# namespace that holds anything else, delete it with a patch: see docs/install.md.
apiVersion: v1
kind: Namespace
metadata:
  name: respread
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
