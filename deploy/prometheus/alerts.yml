# Every API replica reports the whole installation, so each rule takes their maximum and never their sum.
groups:
  - name: linepulse
    rules:
      # Linepulse's own judgement, which has waited already. The minute lets a single bad poll pass.
      - alert: Unhealthy
        expr: max by (network, feed, code, cause) (linepulse_problem{severity="fault"})
        for: 1m
        annotations:
          summary: "{{ $labels.network }}: {{ $labels.code }}, a fault of the {{ $labels.cause }}."
          description: "/api/v1/networks/{{ $labels.network }}/health says since when, and what to do."

      # The state allows for the feed's own interval, and for feeds of alerts, which may stay the same for days.
      - alert: FeedStale
        expr: max by (network, feed) (linepulse_feed_state{state=~"ok|degraded"}) == 0
        for: 10m
        annotations:
          summary: "{{ $labels.network }}/{{ $labels.feed }} gives no fresh data. The API's list of feeds says why."

      # The lowest point of ten minutes leaves out the bursts that each snapshot makes.
      - alert: BacklogGrowing
        expr: >-
          max by (network, stage) (min_over_time(linepulse_backlog_bytes[10m]))
          > 1e6 + max by (network, stage) (min_over_time(linepulse_backlog_bytes[10m] offset 10m))
          or max by (network, stage) (min_over_time(linepulse_backlog_bytes[10m])) > 128 * 2^20
        for: 5m
        annotations:
          summary: "Work for {{ $labels.network }} is piling up in Redis, at the stage {{ $labels.stage }}."

      # Only the newest dead letters are kept, so their number levels off. The count of broken entities does not.
      - alert: DeadLettersRising
        expr: >-
          max by (network, feed, entity) (increase(linepulse_entities_total{outcome="error"}[15m]))
          > 10 + 2 * max by (network, feed, entity) (
            increase(linepulse_entities_total{outcome="error"}[15m] offset 1h)
            or 0 * linepulse_entities_total{outcome="error"}
          )
        for: 5m
        annotations:
          summary: "{{ $labels.network }}/{{ $labels.feed }} sends more broken entities than an hour ago."

      # An archiver that is gone reports nothing, but what waits for it then only grows, until bodies are dropped.
      - alert: ArchiveStopped
        expr: >-
          max by (network) (
            linepulse_archive_stopped == 1
            or increase(linepulse_archive_dropped_total[10m]) > 0
            or (linepulse_archive_waiting_bytes > linepulse_archive_waiting_bytes offset 10m > 0
              and resets(linepulse_archive_waiting_bytes[10m]) == 0)
          )
        for: 5m
        annotations:
          summary: "Nothing of {{ $labels.network }} is being archived. Check the archiver and its disk."

      # Without metrics, no other rule can fire.
      - alert: LinepulseDown
        expr: absent(up{job="linepulse"} == 1)
        for: 2m
        annotations:
          summary: No API replica gives metrics. Check the API and Redis.
