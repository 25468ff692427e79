description: Queries, alerts and targets of one Prometheus server. PROMETHEUS_TOKEN is sent as a bearer token.
settings:
  url: { description: The server's address. Default is PROMETHEUS_URL., default: "${{ env.PROMETHEUS_URL }}" }

commands:
  value:
    description: The values of a PromQL query, one number a line and no labels
    when: You need a single figure
    run: builtin:prometheus value ${{ query }}
    params:
      query: &query { type: string, description: PromQL, max_length: 2000, allow_dash: true }
    example: { query: count(up) }
    <<: &server
      network: true
      env: [PROMETHEUS_TOKEN]
      set_env: { PROMETHEUS_URL: "${{ settings.url }}" }
  query:
    description: The series of a PromQL query now, one a line, with labels and value
    when: You need to know which instance or service is affected
    run: builtin:prometheus query ${{ query }}
    params: { query: *query }
    example: { query: up }
    <<: *server
  history:
    description: The series of a PromQL query at 20 times over the last minutes
    when: You need to know when a change began
    run: builtin:prometheus history ${{ query }} ${{ minutes }}
    params:
      query: *query
      minutes: { type: integer, min: 1, max: 10080, default: 60 }
    example: { query: up, minutes: 1 }
    <<: *server
  around_alert:
    description: What an alerting rule's own query measured before and after a time, one series a line
    when: An alert fires, and you need to know whether the value crept or jumped
    run: builtin:prometheus around ${{ alert }} ${{ time }} ${{ minutes }}
    params:
      alert: { type: string, description: The alert's name, max_length: 200 }
      time:
        {
          type: string,
          description: "Its start, like 2026-03-01T10:00:00Z",
          pattern: '\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)',
        }
      minutes: { type: integer, description: On each side, min: 1, max: 1440, default: 30 }
    example: { alert: HighLatency, time: "2026-03-01T10:00:00Z" }
    <<: *server
  metrics:
    description: The names of the metrics that contain a text
    when: You do not know what a metric is called
    run: builtin:prometheus metrics ${{ text }}
    params:
      text: { type: string, pattern: '[\w:]*', max_length: 100, description: Part of a name }
    example: { text: scrape }
    cache: 5m
    <<: *server
  alerts:
    description: The alerts that are pending or firing, one a line; nothing when there are none
    when: You need to know what else is wrong
    run: builtin:prometheus alerts
    example: {}
    <<: *server
  targets_down:
    description: The targets that cannot be scraped, each with its error; nothing when there are none
    when: Metrics are missing, or `up` is 0
    run: builtin:prometheus down ${{ job }} ${{ instance }}
    params:
      job: &only { type: string, description: Leave it out for all, max_length: 200, default: "" }
      instance: *only
    example: {}
    <<: *server
