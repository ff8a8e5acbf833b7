apiVersion: v1
kind: Pod
metadata:
  name: ledger
spec:
  nodeSelector: {topology.kubernetes.io/zone: zone-a}
  containers:
    - name: ledger
      image: example.com/ledger:1
      volumeMounts: [{name: data, mountPath: /data}]
  volumes:
    - name: data
      persistentVolumeClaim: {claimName: ledger}
