current-context: one
contexts: [{name: one, context: {cluster: one, user: one}}]
clusters:
- name: one
  cluster:
    server: "[::1]:6443"
    insecure-skip-tls-verify: true
    extensions: [{name: client.authentication.k8s.io/exec, extension: {a: [1, true, "x", null]}}]
users:
- name: one
  user:
    exec: {apiVersion: client.authentication.k8s.io/v1, command: ./plugin, args: [a], env: [{name: A, value: b}], interactiveMode: Never, provideClusterInfo: true, installHint: get it}
