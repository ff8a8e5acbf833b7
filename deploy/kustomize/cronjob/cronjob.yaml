apiVersion: batch/v1
kind: CronJob
metadata:
  name: respread
spec:
  schedule: "*/10 * * * *"
  # Two runs at once would each count on the same room.
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 300
  jobTemplate:
    spec:
      # The next run is the retry.
      backoffLimit: 0
      # Above --cycle-timeout. Without it, a pod that never starts would block every later run.
      activeDeadlineSeconds: 900
      template:
        spec:
          restartPolicy: Never
          serviceAccountName: respread
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            runAsGroup: 1000
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: respread
              image: respread:0.3.0
              command: [/bin/respread]
              args:
                - --policy-config-file=/policy-dir/policy.yaml
                - --namespace-policy-dir=/namespace-policy-dir
              ports:
                - {name: https, containerPort: 10258}
              livenessProbe:
                httpGet: {path: /healthz, port: https, scheme: HTTPS}
                timeoutSeconds: 5
              resources:
                requests: {cpu: 100m, memory: 256Mi}
                limits: {memory: 512Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - {name: policy, mountPath: /policy-dir, readOnly: true}
                - {name: namespace-policies, mountPath: /namespace-policy-dir, readOnly: true}
          volumes:
            - name: policy
              configMap: {name: respread}
            - name: namespace-policies
              configMap: {name: respread-namespaces}
