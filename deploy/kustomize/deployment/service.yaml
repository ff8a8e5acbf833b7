# For Prometheus to find /metrics, on replicas that are not ready too.
apiVersion: v1
kind: Service
metadata:
  name: respread
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  ports:
    - {name: https, port: 10258, targetPort: https}
