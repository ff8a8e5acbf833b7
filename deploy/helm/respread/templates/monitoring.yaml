{{- $name := include "respread.fullname" . }}
{{- if and (eq .Values.kind "Deployment") (or .Values.service.enabled .Values.serviceMonitor.enabled) }}
---
apiVersion: v1
kind: Service
{{ include "respread.ownMetadata" . }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "respread.selector" . | nindent 4 }}
  ports:
    - {name: https, port: 10258, targetPort: https}
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "respread.metadata" (list . $name .Release.Namespace .Values.serviceMonitor.additionalLabels) }}
spec:
  selector:
    matchLabels:
      {{- include "respread.selector" . | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      # respread signs its own certificate when it starts.
      tlsConfig: {insecureSkipVerify: true}
      # In its metrics, namespace is the workload's.
      honorLabels: true
      {{- with .Values.serviceMonitor.interval }}
      interval: {{ quote . }}
      {{- end }}
{{- end }}
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "respread.metadata" (list . $name .Release.Namespace .Values.prometheusRule.additionalLabels) }}
spec:
  {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.grafanaDashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "respread.metadata" (list . (printf "%s-dashboard" $name) .Release.Namespace .Values.grafanaDashboard.labels) }}
data:
  respread.json: |
    {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
