apiVersion: apps/v1
kind: Deployment
metadata:
  name: respread
spec:
  # The standby takes over when the leader's zone is the one that fails.
  replicas: 2
  template:
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: topology.kubernetes.io/zone
                labelSelector:
                  matchLabels: {app.kubernetes.io/name: respread}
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
            - --descheduling-interval=5m
            - --leader-elect=true
            - --leader-elect-resource-name=respread
            - --leader-elect-resource-namespace=$(POD_NAMESPACE)
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
          ports:
            - {name: https, containerPort: 10258}
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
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
