{{/* The names in files/rights.yaml that are asked for, as a JSON list. */}}
{{- define "respread.rights" -}}
{{- $own := (include "respread.policy" . | fromJson).respread }}
{{- $on := list "true" "whenNeeded" "always" }}
{{- $asked := list }}
{{- range $right := list "preflight" "surge" "steering" }}
  {{- if or (get $.Values.rbac $right) (has (toString (get $own $right)) $on) }}
    {{- $asked = append $asked $right }}
  {{- end }}
{{- end }}
{{- /* Only a dry run shows that the nomination's policy is in force. */}}
{{- if or .Values.rbac.nomination (eq (toString $own.steering) "nomination") }}
  {{- $asked = concat $asked (list "preflight" "nomination") | uniq }}
{{- end }}
{{- toJson $asked }}
{{- end }}

{{/* The version in which the cluster serves MutatingAdmissionPolicy, or nothing. */}}
{{- define "respread.mutatingApi" -}}
{{- $served := "" }}
{{- range $version := list "admissionregistration.k8s.io/v1beta1" "admissionregistration.k8s.io/v1" }}
  {{- if $.Capabilities.APIVersions.Has (print $version "/MutatingAdmissionPolicy") }}
    {{- $served = $version }}
  {{- end }}
{{- end }}
{{- $served }}
{{- end }}

{{/*
A role and its binding. Takes the context, a name, a namespace ("" for the whole cluster), the rules
and, for a hook, the name of its account and its annotations.
*/}}
{{- define "respread.grant" -}}
{{- $kind := index . 2 | empty | ternary "ClusterRole" "Role" }}
{{- $hook := slice . 4 | default (list (include "respread.serviceAccount" (first .)) dict) }}
{{- $metadata := include "respread.metadata" (list (first .) (index . 1) (index . 2) dict (index $hook 1)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
{{ $metadata }}
rules:
  {{- index . 3 | toYaml | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
{{ $metadata }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ index . 1 | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ first $hook | quote }}
    namespace: {{ (first .).Release.Namespace | quote }}
{{- end }}

{{/*
The admission policy of one right, and its binding. Takes the context, a name, the right, the
account that has it, and annotations.
*/}}
{{- define "respread.confine" -}}
{{- $context := first . }}
{{- $metadata := include "respread.metadata" (list $context (index . 1) "" dict (index . 4)) }}
{{- $spec := (print "files/confine-" (index . 2) ".yaml" | $context.Files.Get | fromYaml).spec }}
{{- $user := printf "system:serviceaccount:%s:%s" $context.Release.Namespace (index . 3) }}
{{- $_ := set (first $spec.matchConditions) "expression" (printf "request.userInfo.username == %q" $user) }}
{{- if eq (index . 2) "nomination" }}
  {{- $_ = set (first $spec.variables) "expression" (include "respread.rights" $context | fromJsonArray | has "surge" | toString) }}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ $metadata }}
spec:
  {{- toYaml $spec | nindent 2 }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ $metadata }}
spec:
  policyName: {{ index . 1 | quote }}
  validationActions: [Deny]
{{- end }}
