description: >-
  Logs of one Loki server. LOKI_TOKEN is sent as a bearer token, or LOKI_USERNAME and LOKI_PASSWORD as basic
  authentication.
settings:
  url: { description: The server's address. Default is LOKI_URL., default: "${{ env.LOKI_URL }}" }
  tenant: { description: Sent as X-Scope-OrgID. Default is LOKI_TENANT., default: "${{ env.LOKI_TENANT }}" }

commands:
  logs:
    description: The latest lines that a LogQL query finds in the last minutes, oldest first
    when: You need a service's own account of what is happening
    run: builtin:loki logs ${{ query }} ${{ minutes }} ${{ lines }}
    params:
      query: &query { type: string, description: 'LogQL, such as {app="shop"} |= "error"', max_length: 2000 }
      minutes: { type: integer, min: 1, max: 10080, default: 15 }
      lines: &lines { type: integer, min: 2, max: 1000, default: 100 }
    example: { query: '{app="shop"}' }
    <<: &server
      network: true
      env: [LOKI_TOKEN, LOKI_USERNAME, LOKI_PASSWORD]
      set_env: { LOKI_URL: "${{ settings.url }}", LOKI_TENANT: "${{ settings.tenant }}" }
  around:
    description: The lines that a LogQL query finds just before and just after a time, oldest first
    when: You know when the trouble began, such as an alert's start
    run: builtin:loki around ${{ query }} ${{ minutes }} ${{ lines }} ${{ time }}
    params:
      query: *query
      time:
        { type: string, description: "Like 2026-03-01T10:00:00Z", pattern: '\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)' }
      minutes: { type: integer, description: On each side, min: 1, max: 1440, default: 10 }
      lines: *lines
    example: { query: '{app="shop"}', time: "2026-03-01T10:00:00Z" }
    <<: *server
  count:
    description: One number, how many lines a LogQL query finds in the last minutes
    when: You need to know how often something happens
    run: builtin:loki count ${{ query }} ${{ minutes }}
    params:
      query: *query
      minutes: { type: integer, min: 1, max: 10080, default: 5 }
    example: { query: '{app="shop"} |= "error"' }
    <<: *server
  labels:
    description: The names of the labels, or the values of one
    when: You do not know how to select a service's logs
    run: builtin:loki labels ${{ label }}
    params:
      label: { type: string, description: Leave it out for the names, pattern: '\w*', max_length: 100, default: "" }
    example: { label: app }
    cache: 5m
    <<: *server
