{{- if eq .Values.kind "Deployment" }}
{{- $elects := eq "true" (get (include "respread.flags" . | fromJson) "leader-elect") }}
{{- if and (gt (int .Values.replicas) 1) (not $elects) }}
{{- fail "more than one replica needs leaderElection.enabled, or each would evict" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
{{ include "respread.ownMetadata" . }}
spec:
  replicas: {{ int .Values.replicas }}
  {{- if not $elects }}
  # A rolling update would run two at once.
  strategy: {type: Recreate}
  {{- end }}
  selector:
    matchLabels:
      {{- include "respread.selector" . | nindent 6 }}
  template:
    {{- include "respread.pod" . | nindent 4 }}
{{- end }}
