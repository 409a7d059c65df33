{{- $resources := deepCopy (.Values.resources | default dict) }}
{{- if .Values.gpus }}
{{- $resources = mergeOverwrite $resources (dict "limits" (dict .Values.gpuResource (int .Values.gpus))) }}
{{- end }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ .Release.Name }}
  labels: {{- include "gpuwire.labels" . | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "gpuwire.selector" . | nindent 6 }}
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 1
      maxSurge: 0 # The old pod holds the node's GPUs.
  template:
    metadata:
      labels: {{- include "gpuwire.labels" . | nindent 8 }}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9447"
    spec:
      terminationGracePeriodSeconds: {{ add .Values.drainSeconds 15 }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      {{- with .Values.runtimeClassName }}
      runtimeClassName: {{ . }}
      {{- end }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      securityContext:
        runAsNonRoot: true
        fsGroup: 7447
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: gpuwired
          image: {{ required "Set image: no registry has one of gpuwire." .Values.image | quote }}
          args:
            - --listen=[::]:7447
            - --health_listen=[::]:7448
            - --metrics_listen=0.0.0.0:9447
            - --tls_cert=/etc/gpuwire/tls/tls.crt
            - --tls_key=/etc/gpuwire/tls/tls.key
            {{- if .Values.clientCertificates }}
            - --tls_client_ca=/etc/gpuwire/tls/ca.crt
            {{- end }}
            - --tenants=/etc/gpuwire/tenants/tenants.txtpb
            - --drain_time={{ int .Values.drainSeconds }}s
            - --log_format=json
            {{- range .Values.flags }}
            - {{ quote . }}
            {{- end }}
          ports:
            - { name: grpc, containerPort: 7447 }
            - { name: health, containerPort: 7448 }
            - { name: metrics, containerPort: 9447 }
          startupProbe:
            grpc: { port: 7448 }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 90
          readinessProbe:
            grpc: { port: 7448 }
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            grpc: { port: 7448 }
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ toJson $resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts: # Whole folders, so that a changed Secret reaches the server.
            - { name: state, mountPath: /var/lib/gpuwire }
            - { name: tls, mountPath: /etc/gpuwire/tls, readOnly: true }
            - { name: tenants, mountPath: /etc/gpuwire/tenants, readOnly: true }
      volumes:
        - name: state
          emptyDir:
            sizeLimit: {{ .Values.stateSize }}
        - name: tls
          secret:
            secretName: {{ required "Set tlsSecret." .Values.tlsSecret }}
            defaultMode: 0440
        - name: tenants
          secret:
            secretName: {{ include "gpuwire.tenantsSecret" . }}
            defaultMode: 0440
