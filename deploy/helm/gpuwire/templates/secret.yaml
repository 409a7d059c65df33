{{- if .Values.tenants }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "gpuwire.tenantsSecret" . }}
  labels: {{- include "gpuwire.labels" . | nindent 4 }}
data:
  tenants.txtpb: {{ b64enc .Values.tenants }}
{{- end }}
