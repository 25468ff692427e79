description: Status and speed of the web address in PATROL_URL, or in each target's url
on:
  schedule: { cron: "* * * * *" }
use:
  - http: { hosts: ["${{ target.url || env.PATROL_URL }}"] }
instructions: |
  Say at which stage the request fails or slows: DNS, connection, TLS or the server's answer.

checks:
  status:
    call: http_status
    with: &address { url: "${{ target.url || env.PATROL_URL }}" }
    expect: { above: 199, below: 400 }
    message: ${{ target.name || env.PATROL_URL }} answers ${{ value }}
  seconds:
    needs: [status]
    call: http_seconds
    with: *address
    expect: { below: 5 }
    message: ${{ target.name || env.PATROL_URL }} takes ${{ value }} s to answer (limit ${{ limit }})

gather:
  body: { call: http_body, with: *address }
  seconds by stage: { call: http_trace, with: *address }

known:
  - matches: '^The name (?<host>\S+) does not resolve'
    category: infrastructure
    summary: The name ${{ match.host }} does not resolve.
    next_steps: ["Check its DNS record, and that the domain has not lapsed."]
  - matches: '^(?<host>\S+) takes no connection on port (?<port>\d+)'
    category: infrastructure
    summary: ${{ match.host }} takes no connection on port ${{ match.port }}.
    next_steps: ["Check that the server is running, and that no firewall is in the way."]
  - matches: '^The certificate of \S+ is not accepted: (?<fault>.*?)\.?$'
    category: configuration
    summary: "The certificate is not accepted: ${{ match.fault }}."
    next_steps: ["Renew or correct it, and reload the server that presents it."]
  - matches: '^(?<address>\S+) redirects in a loop'
    category: configuration
    summary: ${{ match.address }} redirects in a loop, so visitors get no page.
    next_steps:
      ["Look for two rules that undo each other, such as a proxy that ends TLS and a server that insists on it."]

incidents: { close_after: 3 }

tests:
  it answers:
    env: &site { PATROL_URL: "https://shop.example.com" }
    outputs: { http_status: 200, http_seconds: 0.2 }
    expect: { checks: { status: healthy, seconds: healthy } }
  it answers with an error:
    env: *site
    outputs: { http_status: 503, http_seconds: 0.2 }
    expect: { checks: { status: failing, seconds: skipped }, summary: answers 503 }
