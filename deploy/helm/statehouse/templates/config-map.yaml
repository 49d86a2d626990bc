{{- if .Values.config }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "statehouse.metadata" . | nindent 2 }}
data:
  config.yaml: |
    {{- toYaml .Values.config | nindent 4 }}
{{- end }}
