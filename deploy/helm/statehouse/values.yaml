image:
  # Build the project's Dockerfile and push it to your own registry.
  repository: statehouse
  # Empty means the chart's appVersion.
  tag: ""
  pullSecrets: []

replicas: 2

# The address that people open. With the ingress enabled, its host comes from here.
url: https://statehouse.example.com

# For example s3://terraform-state/prod. Give these, or `config.sources`.
sources: []

# The contents of the STATEHOUSE_CONFIG file. It goes into a ConfigMap, so keep credentials out of it.
config: {}

# A Secret whose keys become variables: DATABASE_URL, STATEHOUSE_SECRET, any cloud keys, and STATEHOUSE_SMTP_URL.
existingSecret: statehouse

# Other variables, such as AWS_REGION, STATEHOUSE_WRITABLE for the HTTP backend, and STATEHOUSE_TRUSTED_PROXIES.
env: {}

# Certificate authorities to trust beside the public ones, such as RDS's bundle, from a ConfigMap or else a Secret.
# The file is /etc/statehouse-ca/ca.pem, which is what `sslrootcert` in DATABASE_URL names.
ca:
  configMap: ""
  secret: ""
  key: ca.pem

# A ConfigMap of Rego policies and their data, run on each plan. See docs/guides/checks.md.
policiesConfigMap: ""

serviceAccount:
  # For example, an IAM role.
  annotations: {}

ingress:
  enabled: false
  className: ""
  # nginx's defaults refuse a state over 1 MB, and cut off a write that takes a minute. Statehouse takes 400 MB.
  # Yours are added to these. Set one to null to drop it.
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: 410m
    nginx.ingress.kubernetes.io/proxy-read-timeout: "600"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "600"
    nginx.org/client-max-body-size: 410m
    nginx.org/proxy-read-timeout: 600s
    nginx.org/proxy-send-timeout: 600s
  tlsSecret: ""

resources:
  requests: { cpu: 250m, memory: 512Mi }
  limits: { memory: 3Gi }

podAnnotations: {}
nodeSelector: {}
tolerations: []
