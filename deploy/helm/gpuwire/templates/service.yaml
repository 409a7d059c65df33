# Its name has an address for each ready server, and clients choose among them.
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "gpuwire.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "gpuwire.selector" . | nindent 4 }}
  ports:
    - { name: grpc, port: 7447, targetPort: grpc }
    - { name: metrics, port: 9447, targetPort: metrics }
