{{- /* The rules for keeping the named objects. RBAC cannot limit create to a name. */}}
{{- define "respread.keep" -}}
- {apiGroups: [{{ index . 0 | quote }}], resources: [{{ index . 1 }}], verbs: [create]}
- apiGroups: [{{ index . 0 | quote }}]
  resources: [{{ index . 1 }}]
  resourceNames: {{ slice . 2 | toJson }}
  verbs: [get, update]
{{- end }}

{{- if .Values.rbac.create }}
{{- $name := include "respread.fullname" . }}
{{- $flags := include "respread.flags" . | fromJson }}
{{- $policy := include "respread.policy" . | fromJson }}

{{- $measures := ($policy.metricsCollector | default dict).enabled }}
{{- range $policy.metricsProviders }}
  {{- $measures = or $measures (eq (toString .source) "KubernetesMetrics") }}
  {{- with dig "prometheus" "authToken" "secretReference" nil . }}
    {{- $rule := dict "apiGroups" (list "") "resources" (list "secrets") "resourceNames" (list .name) "verbs" (list "get") }}
    {{- $where := required "a Prometheus secretReference needs a namespace" .namespace }}
    {{- $_ := required "a Prometheus secretReference needs a name" .name }}
    {{- include "respread.grant" (list $ (print $name "-prometheus") $where (list $rule)) }}
  {{- end }}
{{- end }}

{{- $rules := .Files.Get "files/cluster-rules.yaml" | fromYamlArray }}
{{- if $measures }}
  {{- $rules = dict "apiGroups" (list "metrics.k8s.io") "resources" (list "nodes" "pods") "verbs" (list "list") | append $rules }}
{{- end }}
{{- if .Values.rbac.resourceClaims }}
  {{- $rules = dict "apiGroups" (list "resource.k8s.io") "resources" (list "resourceclaims") "verbs" (list "list" "watch") | append $rules }}
{{- end }}
{{- if or .Values.rbac.tenantPolicies (eq "true" (toString (dig "respread" "tenantPolicies" false $policy))) }}
  {{- $rules = dict "apiGroups" (list "") "resources" (list "configmaps") "resourceNames" (list "respread-policy") "verbs" (list "list" "watch") | append $rules }}
{{- end }}
{{- range $right := include "respread.rights" . | fromJsonArray }}
  {{- $rules = get ($.Files.Get "files/rights.yaml" | fromYaml) $right | concat $rules }}
  {{- include "respread.confine" (list $ (print $name "-" $right) $right (include "respread.serviceAccount" $) dict) }}
{{- end }}
{{- include "respread.grant" (list . $name "" $rules) }}

{{- with get $flags "state-configmap" }}
  {{- $rules = include "respread.keep" (list "" "configmaps" . (print (trimSuffix "-state" .) "-history")) | fromYamlArray }}
  {{- $where := get $flags "own-namespace" | default $.Release.Namespace }}
  {{- include "respread.grant" (list $ (print $name "-state") $where $rules) }}
{{- end }}

{{- if eq "true" (get $flags "leader-elect") }}
  {{- $lease := get $flags "leader-elect-resource-name" | default "descheduler" }}
  {{- $rules = include "respread.keep" (list "coordination.k8s.io" "leases" $lease) | fromYamlArray }}
  {{- $where := get $flags "leader-elect-resource-namespace" | default "kube-system" }}
  {{- include "respread.grant" (list . (print $name "-lease") $where $rules) }}
{{- end }}
{{- end }}
