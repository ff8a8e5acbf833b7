{{- /* Refuses now what respread would refuse in its pod, or what could never work. */}}

{{- /* Takes the name of a value, and the policy there. */}}
{{- define "respread.check" -}}
{{- $where := first . }}
{{- $policy := last . }}
{{- if $policy.strategies }}
  {{- fail (print $where ".strategies is the format of descheduler/v1alpha1; `respread validate FILE` rewrites such a policy with profiles") }}
{{- end }}
{{- $choices := dict "mode" (list "enforce" "report" "off") "surge" (list "never" "whenNeeded" "always") }}
{{- range $key, $value := $policy.respread }}
  {{- $allowed := get $choices $key }}
  {{- /* To YAML 1.1 a bare off is false. */}}
  {{- $text := toString $value | replace "false" "off" }}
  {{- if and $allowed (not (kindIs "invalid" $value)) (not (has $text $allowed)) }}
    {{- fail (printf "%s.respread.%s cannot be %q; write one of %s" $where $key (toString $value) (join ", " $allowed)) }}
  {{- end }}
{{- end }}
{{- end }}

{{- include "respread.check" (list "deschedulerPolicy" (include "respread.policy" . | fromJson)) }}
{{- range $namespace, $policy := .Values.namespacePolicies }}
  {{- if kindIs "string" $policy }}
    {{- $policy = fromYaml $policy }}
  {{- end }}
  {{- include "respread.check" (list (print "namespacePolicies." $namespace) ($policy | default dict)) }}
{{- end }}

{{- if ne .Values.deschedulerPolicyAPIVersion "descheduler/v1alpha2" }}
  {{- fail "deschedulerPolicyAPIVersion must be descheduler/v1alpha2; `respread validate FILE` rewrites an older policy" }}
{{- end }}

{{- if eq .Values.kind "CronJob" }}
  {{- if .Values.serviceMonitor.enabled }}
    {{- fail "serviceMonitor.enabled needs kind: Deployment; a CronJob sends its metrics to cmdOptions.pushgateway" }}
  {{- end }}
{{- else if (.Values.leaderElection | default dict).enabled }}
  {{- $keys := list "enabled" "leaseDuration" "renewDeadline" "retryPeriod" "resourceLock" "resourceName" "resourceNamespace" }}
  {{- range $key, $value := omit .Values.leaderElection "resourceNamescape" }}
    {{- if and $value (not (has $key $keys)) }}
      {{- fail (printf "leaderElection has no key %s; its keys are %s" $key (join ", " $keys)) }}
    {{- end }}
  {{- end }}
{{- end }}
