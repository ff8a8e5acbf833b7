{{- $version := .Values.deschedulerPolicyAPIVersion -}}
apiVersion: v1
kind: ConfigMap
{{ include "respread.ownMetadata" . }}
data:
  policy.yaml: |
    {{- include "respread.file" (list $version "DeschedulerPolicy" (include "respread.policy" . | fromJson)) | nindent 4 }}
  {{- with .Values.schedulerConfig }}
  scheduler.yaml: |
    {{- include "respread.file" (list "kubescheduler.config.k8s.io/v1" "KubeSchedulerConfiguration" .) | nindent 4 }}
  {{- end }}
---
apiVersion: v1
kind: ConfigMap
{{ include "respread.metadata" (list . (print (include "respread.fullname" .) "-namespaces") .Release.Namespace) }}
{{- with .Values.namespacePolicies }}
data:
  {{- range $namespace, $policy := . }}
  {{ $namespace }}.yaml: |
    {{- include "respread.file" (list $version "DeschedulerPolicy" $policy) | nindent 4 }}
  {{- end }}
{{- end }}
