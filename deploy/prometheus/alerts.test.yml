# For `promtool test rules`. Each case has a network in trouble, and one that only looks so.
rule_files: [alerts.yml]

tests:
  - name: a fault that lasts, one bad poll, and a warning
    interval: 30s
    input_series:
      - { series: 'linepulse_problem{network="bad",code="feed-frozen",severity="fault"}', values: 1x10 }
      - { series: 'linepulse_problem{network="blip",code="http-500",severity="fault"}', values: _x9 1 }
      - { series: 'linepulse_problem{network="warned",code="timetable-failed",severity="warning"}', values: 1x10 }
    promql_expr_test:
      - expr: count by (alertname, network) (ALERTS{alertstate="firing",alertname="Unhealthy"})
        eval_time: 5m
        exp_samples: [{ labels: '{alertname="Unhealthy",network="bad"}', value: 1 }]

  - name: a feed that stays unwell, seen by two replicas, and one that recovers
    interval: 1m
    input_series:
      - { series: 'linepulse_feed_state{network="bad",feed="f",state="ok",instance="1"}', values: 1x4 0x20 }
      - { series: 'linepulse_feed_state{network="bad",feed="f",state="ok",instance="2"}', values: 1x4 0x20 }
      - { series: 'linepulse_feed_state{network="blip",feed="f",state="ok"}', values: 1x12 0x8 1x4 }
    promql_expr_test:
      - expr: &firing count by (alertname, network) (ALERTS{alertstate="firing",alertname!="LinepulseDown"})
        eval_time: 20m
        exp_samples: [{ labels: '{alertname="FeedStale",network="bad"}', value: 1 }]

  - name: a backlog that grows, one that is stuck at its limit, and one that comes in bursts
    interval: 1m
    input_series:
      - { series: 'linepulse_backlog_bytes{network="growing",stage="s"}', values: 0+500000x30 }
      - { series: 'linepulse_backlog_bytes{network="full",stage="s"}', values: 540000000x30 }
      - { series: 'linepulse_backlog_bytes{network="bursts",stage="s"}', values: 0x15 9e7x6 0 2e8x7 }
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - { labels: '{alertname="BacklogGrowing",network="growing"}', value: 1 }
          - { labels: '{alertname="BacklogGrowing",network="full"}', value: 1 }

  - name: broken entities that multiply, and ones that were always there
    interval: 1m
    input_series:
      - { series: 'linepulse_entities_total{network="worse",outcome="error"}', values: 0+3x79 240+90x20 }
      - { series: 'linepulse_entities_total{network="steady",outcome="error"}', values: 0+90x100 }
    promql_expr_test:
      - expr: *firing
        eval_time: 100m
        exp_samples: [{ labels: '{alertname="DeadLettersRising",network="worse"}', value: 1 }]

  - name: an archiver that cannot write, is gone, or has been gone for long, and one that works
    interval: 1m
    input_series:
      - { series: 'linepulse_archive_stopped{network="disk"}', values: 0x9 1x10 }
      - { series: 'linepulse_archive_waiting_bytes{network="gone"}', values: 100+100x20 }
      - { series: 'linepulse_archive_dropped_total{network="long"}', values: 0+3x20 }
      - { series: 'linepulse_archive_waiting_bytes{network="works"}', values: 100+100x12 0 2000+100x6 }
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="ArchiveStopped",network="disk"}', value: 1 }
          - { labels: '{alertname="ArchiveStopped",network="gone"}', value: 1 }
          - { labels: '{alertname="ArchiveStopped",network="long"}', value: 1 }

  - name: one replica down, and then both
    interval: 1m
    input_series:
      - { series: 'up{job="linepulse",instance="1"}', values: 0x10 }
      - { series: 'up{job="linepulse",instance="2"}', values: 1x5 0x4 }
    alert_rule_test:
      - { eval_time: 5m, alertname: LinepulseDown }
      - eval_time: 10m
        alertname: LinepulseDown
        exp_alerts: [{ exp_annotations: { summary: No API replica gives metrics. Check the API and Redis. } }]
