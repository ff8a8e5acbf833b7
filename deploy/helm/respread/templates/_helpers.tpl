{{- define "respread.name" -}}
{{ .Values.nameOverride | default .Chart.Name }}
{{- end }}

{{/* A CronJob's name may have 52 characters. */}}
{{- define "respread.fullname" -}}
{{- $name := include "respread.name" . }}
{{- $joined := contains $name .Release.Name | ternary .Release.Name (print .Release.Name "-" $name) }}
{{- .Values.fullnameOverride | default $joined | trunc 52 | trimSuffix "-" }}
{{- end }}

{{- define "respread.serviceAccount" -}}
{{- if .Values.serviceAccount.create }}
{{- .Values.serviceAccount.name | default (include "respread.fullname" .) }}
{{- else }}
{{- required "serviceAccount.name is needed when serviceAccount.create is false" .Values.serviceAccount.name }}
{{- end }}
{{- end }}

{{- define "respread.selector" -}}
app.kubernetes.io/name: {{ include "respread.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "respread.labels" -}}
{{ include "respread.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- with .Values.commonLabels }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{/* Takes the context, a name, a namespace ("" for none) and, optionally, more labels and annotations. */}}
{{- define "respread.metadata" -}}
metadata:
  name: {{ index . 1 | quote }}
  {{- with index . 2 }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "respread.labels" (first .) | nindent 4 }}
    {{- $more := concat (slice . 3) (list dict dict) }}
    {{- with index $more 0 }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- with index $more 1 }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}

{{/* The metadata of most objects. */}}
{{- define "respread.ownMetadata" -}}
{{ include "respread.metadata" (list . (include "respread.fullname" .) .Release.Namespace) }}
{{- end }}

{{/* The cluster's policy, as JSON. Helm drops a key that is left empty, and its default with it. */}}
{{- define "respread.policy" -}}
{{- $policy := .Values.deschedulerPolicy | default dict | deepCopy }}
{{- $own := $policy.respread | default dict }}
{{- if .Values.recommended }}
  {{- $base := .Files.Get "files/recommended.yaml" | fromYaml }}
  {{- $_ := set $policy "profiles" $base.profiles }}
  {{- if and .Values.rbac.create (include "respread.mutatingApi" .) }}
    {{- $_ = set $base.respread "steering" "nomination" }}
  {{- end }}
  {{- range $key, $value := $base.respread }}
    {{- if kindIs "invalid" (index $own $key) }}
      {{- $_ = set $own $key $value }}
    {{- end }}
  {{- end }}
{{- end }}
{{- if kindIs "invalid" $own.mode }}
  {{- $_ := set $own "mode" "report" }}
{{- end }}
{{- set $policy "respread" $own | toJson }}
{{- end }}

{{/* The text of a file. Takes its default apiVersion and kind, then a map or the text itself. */}}
{{- define "respread.file" -}}
{{- $content := index . 2 }}
{{- if kindIs "string" $content }}
{{- $content }}
{{- else }}
{{- merge (deepCopy $content) (dict "apiVersion" (index . 0) "kind" (index . 1)) | toYaml }}
{{- end }}
{{- end }}

{{/*
Every flag, as a JSON map of strings. The RBAC rules and the probes are derived from it, so they
follow whatever cmdOptions overrides.
*/}}
{{- define "respread.flags" -}}
{{- $name := include "respread.fullname" . }}
{{- $flags := dict "policy-config-file" "/policy-dir/policy.yaml" }}
{{- $_ := set $flags "namespace-policy-dir" "/namespace-policy-dir" }}
{{- $_ = set $flags "state-configmap" (print $name "-state") }}
{{- if has "nomination" (include "respread.rights" . | fromJsonArray) }}
  {{- $_ = set $flags "nomination-configmap" (print $name "-nominations") }}
{{- end }}
{{- if .Values.schedulerConfig }}
  {{- $_ = set $flags "scheduler-config" "/policy-dir/scheduler.yaml" }}
{{- end }}
{{- if eq .Values.kind "Deployment" }}
  {{- $_ = set $flags "descheduling-interval" .Values.deschedulingInterval }}
  {{- $election := .Values.leaderElection | default dict }}
  {{- if $election.enabled }}
    {{- $_ = set $flags "leader-elect" "true" }}
    {{- $_ = set $flags "leader-elect-resource-name" $name }}
    {{- $_ = set $flags "leader-elect-resource-namespace" .Release.Namespace }}
    {{- /* descheduler's chart reads this misspelling, so values written for it have it. */}}
    {{- with $election.resourceNamescape }}
      {{- $_ = set $flags "leader-elect-resource-namespace" . }}
    {{- end }}
    {{- range $key, $value := omit $election "enabled" "resourceNamescape" }}
      {{- if $value }}
        {{- $_ = set $flags (print "leader-elect-" (kebabcase $key)) (toString $value) }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- $switches := .Files.Get "files/switches.yaml" | fromYamlArray }}
{{- range $key, $value := .Values.cmdOptions }}
  {{- $flag := replace "_" "-" $key }}
  {{- /* A key without a value is a switch. toJson keeps a large number from becoming 1e+06. */}}
  {{- $text := kindIs "string" $value | ternary $value (toJson $value | replace "null" "true") }}
  {{- $_ = set $flags $flag (and (empty $text) (has $flag $switches) | ternary "true" $text) }}
{{- end }}
{{- toJson $flags }}
{{- end }}
