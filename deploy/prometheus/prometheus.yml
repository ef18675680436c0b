global: { scrape_interval: 15s, evaluation_interval: 15s }
rule_files: [alerts.yml]

scrape_configs:
  - job_name: linepulse
    # This finds every replica, and asks it by its address, which the API's Host check accepts with any config.
    dns_sd_configs: [{ names: [api], type: A, port: 8080 }]
