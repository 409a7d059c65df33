# Required: the Dockerfile's cuda target, in a registry that the cluster can reach.
image: ""
imagePullSecrets: []

# Required: a Secret of type kubernetes.io/tls, for the name that clients use.
tlsSecret: ""
# Whether its ca.crt issues clients' certificates.
clientCertificates: false

# One is required: a Secret with the key tenants.txtpb, or the text of that file.
tenantsSecret: ""
tenants: ""

# How many of a node's GPUs its server takes. With 0, use the cpu image.
gpus: 1
gpuResource: nvidia.com/gpu
runtimeClassName: ""
# NVIDIA's GPU Operator sets this label.
nodeSelector:
  nvidia.com/gpu.present: "true"
tolerations:
  - key: nvidia.com/gpu
    operator: Exists
    effect: NoSchedule
resources:
  requests:
    cpu: "1"
    memory: 2Gi

# How long sessions may go on when a pod is to stop. The pod's grace period follows it.
drainSeconds: 30
# What scratch space and compiled kernels may take of the node's disk.
stateSize: 10Gi
# More flags for gpuwired.
flags: []

networkPolicy:
  enabled: true
  # Who may open sessions: by default, the pods of this namespace.
  clients:
    - podSelector: {}
  # Who may read the metrics: by default, nobody.
  scrapers: []
