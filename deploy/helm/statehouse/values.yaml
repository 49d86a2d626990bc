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

# A Secret whose keys become variables: DATABASE_URL, STATEHOUSE_SECRET, and any AWS keys.
existingSecret: statehouse

# Other variables, such as AWS_REGION, STATEHOUSE_WRITABLE for the HTTP backend, and STATEHOUSE_TRUSTED_PROXIES.
env: {}

serviceAccount:
  # For example, an IAM role.
  annotations: {}

ingress:
  enabled: false
  className: ""
  annotations: {}
  tlsSecret: ""

resources:
  requests: { cpu: 250m, memory: 512Mi }
  limits: { memory: 3Gi }

podAnnotations: {}
nodeSelector: {}
tolerations: []
