{{- if eq .Values.kind "CronJob" }}
apiVersion: batch/v1
kind: CronJob
{{ include "respread.ownMetadata" . }}
spec:
  schedule: {{ quote .Values.schedule }}
  {{- with .Values.timeZone }}
  timeZone: {{ quote . }}
  {{- end }}
  # Two runs at once would each count on the same room.
  concurrencyPolicy: Forbid
  {{- pick .Values "suspend" "startingDeadlineSeconds" "successfulJobsHistoryLimit" "failedJobsHistoryLimit" | toYaml | nindent 2 }}
  jobTemplate:
    spec:
      # The next run is the retry.
      backoffLimit: 0
      {{- range $field := list "activeDeadlineSeconds" "ttlSecondsAfterFinished" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{ int . }}
      {{- end }}
      {{- end }}
      template:
        {{- include "respread.pod" . | nindent 8 }}
{{- end }}
