{{- /*
Undoes the surges and steering that an uninstall cuts short. It runs after Helm has deleted the
release: respread has been told to stop and has lost its rights, so it can leave no new mark. That
is why the hook brings an account of its own, and needs no right to stop anything.
*/}}
{{- $rights := without (include "respread.rights" . | fromJsonArray) "preflight" }}
{{- if and .Values.rbac.create $rights }}
{{- $name := print (include "respread.fullname" .) "-cleanup" }}
{{- $hook := dict "helm.sh/hook" "post-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- $first := merge (dict "helm.sh/hook-weight" "-2") $hook }}
{{- $second := merge (dict "helm.sh/hook-weight" "-1") $hook }}

{{- $rules := .Files.Get "files/cleanup-rules.yaml" | fromYamlArray }}
{{- range $right := $rights }}
  {{- $rules = get ($.Files.Get "files/rights.yaml" | fromYaml) $right | first | append $rules | uniq }}
  {{- include "respread.confine" (list $ (print $name "-" $right) $right $name $first) }}
{{- end }}
{{- include "respread.grant" (list . $name "" $rules $name $second) }}

{{- $args := list "cleanup" }}
{{- $flags := include "respread.flags" . | fromJson }}
{{- range $flag, $value := pick $flags "own-namespace" "state-configmap" "client-connection-qps" "client-connection-burst" "request-timeout" "logging-format" "v" }}
  {{- $args = append $args (print "--" $flag "=" $value) }}
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "respread.metadata" (list . $name .Release.Namespace dict $second) }}
---
apiVersion: batch/v1
kind: Job
{{ include "respread.metadata" (list . $name .Release.Namespace dict $hook) }}
spec:
  backoffLimit: 2
  # Within the five minutes that Helm waits.
  activeDeadlineSeconds: 240
  template:
    {{- include "respread.podBase" . | nindent 4 }}
      serviceAccountName: {{ quote $name }}
      restartPolicy: Never
      containers:
        - args: {{ toJson $args }}
          {{- include "respread.containerBase" . | nindent 10 }}
{{- end }}
