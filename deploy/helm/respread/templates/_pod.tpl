{{/* What every pod of the chart has. It ends inside the spec. */}}
{{- define "respread.podBase" -}}
metadata:
  labels:
    {{- include "respread.labels" . | nindent 4 }}
    {{- with .Values.podLabels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- with .Values.podAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "affinity" "tolerations" "topologySpreadConstraints" }}
  {{- with get $.Values $field }}
  {{- dict $field . | toYaml | nindent 2 }}
  {{- end }}
  {{- end }}
  securityContext:
    {{- toYaml .Values.podSecurityContext | nindent 4 }}
{{- end }}

{{- define "respread.containerBase" -}}
name: respread
image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
command: [/bin/respread]
resources:
  {{- toYaml .Values.resources | nindent 2 }}
securityContext:
  {{- toYaml .Values.securityContext | nindent 2 }}
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}

{{- define "respread.pod" -}}
{{- $flags := include "respread.flags" . | fromJson }}
{{- $port := get $flags "secure-port" | default "10258" | int -}}
{{ include "respread.podBase" . }}
  serviceAccountName: {{ include "respread.serviceAccount" . | quote }}
  restartPolicy: {{ eq .Values.kind "CronJob" | ternary "Never" "Always" }}
  containers:
    - {{ include "respread.containerBase" . | indent 6 | trim }}
      args:
        {{- range $flag, $value := $flags }}
        - {{ print "--" $flag "=" $value | quote }}
        {{- end }}
      {{- if $port }}
      ports:
        - {name: https, containerPort: {{ $port }}}
      livenessProbe:
        httpGet: {path: /healthz, port: https, scheme: HTTPS}
        timeoutSeconds: 5
      {{- if eq .Values.kind "Deployment" }}
      readinessProbe:
        httpGet: {path: /readyz, port: https, scheme: HTTPS}
        timeoutSeconds: 5
      {{- end }}
      {{- end }}
      volumeMounts:
        - {name: policy, mountPath: /policy-dir, readOnly: true}
        - {name: namespace-policies, mountPath: /namespace-policy-dir, readOnly: true}
  volumes:
    - name: policy
      configMap: {name: {{ include "respread.fullname" . | quote }}}
    - name: namespace-policies
      configMap: {name: {{ include "respread.fullname" . }}-namespaces}
{{- end }}
