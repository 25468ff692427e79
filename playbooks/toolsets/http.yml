description: Status, speed, body, DNS and certificate of the web addresses on listed hosts.
settings:
  hosts:
    description: The hosts that it may reach, each with its port unless that is the default.
    required: true

# -q ignores ~/.curlrc, and --globoff keeps one address from becoming many. No redirect is followed.
commands:
  status:
    description: One number, the HTTP status of a GET; it fails when there is no answer
    when: You need to know whether an address is up
    run: curl -q -sS --globoff --max-time 15 -o /dev/null -w '%{http_code}\n' --url ${{ url }}
    example: { url: "https://example.com/health" }
    <<: &request
      params:
        url: { type: url, hosts: ["${{ settings.hosts }}"] }
      network: true
      retries: 1
      env: [http_proxy, https_proxy, HTTPS_PROXY, no_proxy, NO_PROXY, CURL_CA_BUNDLE, NODE_EXTRA_CA_CERTS]
      reads: ["${{ env.CURL_CA_BUNDLE }}", "${{ env.NODE_EXTRA_CA_CERTS }}"]
  seconds:
    description: One number, the seconds that a GET takes
    when: You need to know whether an address is slow
    run: curl -q -sS --globoff --max-time 15 -o /dev/null -w '%{time_total}\n' --url ${{ url }}
    example: { url: "https://example.com/health" }
    <<: *request
  trace:
    description: Status, server address, redirect target and the seconds at which each stage of a GET ended
    when: An address is slow or redirects, and you need to know where
    run: >-
      curl -q -sS --globoff --max-time 15 -o /dev/null --url ${{ url }} -w
      'status %{http_code}\naddress %{remote_ip}\nredirect %{redirect_url}\ndns %{time_namelookup}\nconnect %{time_connect}\ntls %{time_appconnect}\nfirst byte %{time_starttransfer}\ntotal %{time_total}\n'
    example: { url: "https://example.com/" }
    <<: *request
  body:
    description: The body of the answer to a GET, whatever its status
    when: You need to read a health report or an error page
    run: curl -q -sS --globoff --max-time 15 --max-filesize 10M --url ${{ url }}
    example: { url: "https://example.com/health" }
    <<: *request
  dns:
    description: The IP addresses of an address's host, one a line; it fails when there are none
    when: A host cannot be reached and you suspect its name
    run: builtin:http dns ${{ url }}
    example: { url: "https://example.com/" }
    <<: *request
  certificate_days:
    description: One number, the days until an https address's certificate expires; negative once it has
    when: You need to know whether a certificate is about to expire
    run: ["${{ toolset.node }}", "${{ toolset.dir }}/support/host.mjs", days, "${{ url }}"]
    example: { url: "https://example.com/" }
    <<: *request
  certificate:
    description: The names, issuer and dates of an https address's certificate, and whether it is trusted
    when: A request fails with a certificate error
    run: ["${{ toolset.node }}", "${{ toolset.dir }}/support/host.mjs", certificate, "${{ url }}"]
    example: { url: "https://example.com/" }
    <<: *request
