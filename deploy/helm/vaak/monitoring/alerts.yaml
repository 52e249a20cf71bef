# Prometheus reads this file as it is, for any job with vaak in its name. The chart narrows that
# to its own pods.
groups:
  - name: vaak
    rules:
      - alert: VaakDown
        expr: max by (job) (up{job=~".*vaak.*"}) == 0 or absent(up{job=~".*vaak.*"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No Vaak server answers Prometheus.
          description: Read the server's log, and check the key that Prometheus sends.

      # Probes are left out, or on a quiet server they would hide every failure.
      - alert: VaakRequestsFail
        expr: |
          sum by (job) (rate(vaak_requests_total{
                job=~".*vaak.*", route!~"/(health|livez|readyz|metrics)", outcome="failed"}[5m]))
            / sum by (job) (rate(vaak_requests_total{
                job=~".*vaak.*", route!~"/(health|livez|readyz|metrics)"}[5m])) > 0.02
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: More than 2% of requests fail.
          description: The server's log and /health name the cause.

      - alert: VaakRequestsRejected
        expr: |
          sum by (job) (rate(vaak_requests_total{
                job=~".*vaak.*", route!~"/(health|livez|readyz|metrics)", outcome="rejected"}[5m]))
            / sum by (job) (rate(vaak_requests_total{
                job=~".*vaak.*", route!~"/(health|livez|readyz|metrics)"}[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: More than 5% of requests are turned away.
          description: The servers are full, a key is at its limit, or an engine is down. The log says which.

      - alert: VaakQueueStaysFull
        expr: avg by (job) (avg_over_time(vaak_queued_streams{job=~".*vaak.*"}[5m])) > 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Requests keep waiting for a slot.
          description: Add servers, or raise the most that autoscaling may start.

      - alert: VaakFirstAudioSlow
        expr: |
          histogram_quantile(0.95, sum by (job, model, le) (
            rate(vaak_time_to_first_audio_seconds_bucket{job=~".*vaak.*", kind="live"}[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One live call in 20 waits over a second for {{ $labels.model }} to speak.
          description: The time includes the queue. If that is empty, add cores.

      - alert: VaakAudioLate
        expr: sum by (job, instance) (rate(vaak_late_chunks_total{job=~".*vaak.*"}[5m])) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Listeners of {{ $labels.instance }} hear gaps.
          description: Add cores, or lower VAAK_MAX_STREAMS.
