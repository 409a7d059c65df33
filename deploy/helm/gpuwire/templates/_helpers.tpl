{{- define "gpuwire.selector" -}}
app.kubernetes.io/name: gpuwire
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "gpuwire.labels" -}}
{{ include "gpuwire.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "gpuwire.tenantsSecret" -}}
{{- if eq (empty .Values.tenants) (empty .Values.tenantsSecret) }}
{{- fail "Set one of tenants and tenantsSecret." }}
{{- end }}
{{- .Values.tenantsSecret | default (printf "%s-tenants" .Release.Name) }}
{{- end }}
