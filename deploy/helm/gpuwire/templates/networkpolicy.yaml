{{- if .Values.networkPolicy.enabled }}
# The server opens no connection, so it gets no egress. The kubelet's probes pass any policy.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "gpuwire.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "gpuwire.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- /* A rule with no peers would admit everyone. */}}
    {{- with .Values.networkPolicy.clients }}
    - from: {{ toJson . }}
      ports: [{ port: grpc }]
    {{- end }}
    {{- with .Values.networkPolicy.scrapers }}
    - from: {{ toJson . }}
      ports: [{ port: metrics }]
    {{- end }}
{{- end }}
