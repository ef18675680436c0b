apiVersion: 1
providers:
  - { name: Linepulse, type: file, options: { path: /etc/grafana/provisioning/dashboards } }
