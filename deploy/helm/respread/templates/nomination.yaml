{{- /* What steering by nomination needs, besides the rights to pods in rbac.yaml. */}}
{{- if and .Values.rbac.create (has "nomination" (include "respread.rights" . | fromJsonArray)) }}
{{- $version := include "respread.mutatingApi" . }}
{{- if not $version }}
  {{- fail "steering by nomination needs MutatingAdmissionPolicy, which this cluster does not serve. It is on from Kubernetes 1.36. On 1.34 and 1.35, run kube-apiserver with --feature-gates=MutatingAdmissionPolicy=true --runtime-config=admissionregistration.k8s.io/v1beta1=true. For `helm template`, pass --api-versions admissionregistration.k8s.io/v1/MutatingAdmissionPolicy." }}
{{- end }}
{{- $name := print (include "respread.fullname" .) "-nomination" }}
{{- $flags := include "respread.flags" . | fromJson }}
{{- $map := get $flags "nomination-configmap" }}
{{- $where := get $flags "own-namespace" | default .Release.Namespace -}}
apiVersion: v1
kind: ConfigMap
{{ include "respread.metadata" (list . $map $where) }}
{{- $rule := dict "apiGroups" (list "") "resources" (list "configmaps") "resourceNames" (list $map) "verbs" (list "get" "patch") }}
{{- include "respread.grant" (list . $name $where (list $rule)) }}
---
apiVersion: {{ $version }}
kind: MutatingAdmissionPolicy
{{ include "respread.metadata" (list . $name "") }}
spec:
  {{- (.Files.Get "files/nomination-policy.yaml" | fromYaml).spec | toYaml | nindent 2 }}
---
apiVersion: {{ $version }}
kind: MutatingAdmissionPolicyBinding
{{ include "respread.metadata" (list . $name "") }}
spec:
  policyName: {{ quote $name }}
  paramRef:
    name: {{ quote $map }}
    namespace: {{ quote $where }}
    parameterNotFoundAction: Allow
{{- end }}
