description: >-
  Status, speed, body, DNS and certificate of the web addresses on listed hosts. Redirects are followed among those hosts,
  with or without www, and to no other.
settings:
  hosts:
    description: The hosts that it may reach, each with its port unless that is the default.
    required: true
    narrows: url

commands:
  status:
    description: One number, the HTTP status of a GET; it fails when there is no answer
    when: You need to know whether an address is up
    message: ${{ url }} answers ${{ value }}
    run: builtin:http status ${{ url }}
    example: { url: "https://example.com/health" }
    <<: &request
      params:
        # The setting always replaces this host.
        url: { type: url, hosts: [none.invalid] }
      network: true
      retries: 1
      env: [http_proxy, https_proxy, HTTPS_PROXY, no_proxy, NO_PROXY, CURL_CA_BUNDLE, NODE_EXTRA_CA_CERTS]
  seconds:
    description: One number, the seconds that a GET takes
    when: You need to know whether an address is slow
    message: ${{ url }} takes ${{ value }} s to answer (limit ${{ limit }})
    run: builtin:http seconds ${{ url }}
    example: { url: "https://example.com/health" }
    <<: *request
  trace:
    description: Status, server address, redirect target and the seconds at which each stage of a GET ended
    when: An address is slow or redirects, and you need to know where
    run: builtin:http trace ${{ url }}
    example: { url: "https://example.com/" }
    <<: *request
  body:
    description: The body of the answer to a GET, whatever its status
    when: You need to read a health report or an error page
    run: builtin:http body ${{ url }}
    example: { url: "https://example.com/health" }
    <<: *request
  dns:
    description: The IP addresses of an address's host, one a line; it fails when there are none
    when: A host cannot be reached and you suspect its name
    run: builtin:dns addresses ${{ url }}
    example: { url: "https://example.com/" }
    <<: *request
  certificate_days:
    description: One number, the days until an https address's certificate, or one in its chain, expires; negative once it has
    when: You need to know whether a certificate is about to expire
    message: The certificate of ${{ url }} has ${{ value }} days left (limit ${{ limit }})
    run: builtin:tls days ${{ url }}
    example: { url: "https://example.com/" }
    <<: *request
  certificate:
    description: The names, issuer and dates of an https address's certificate, and whether it is trusted
    when: A request fails with a certificate error
    run: builtin:tls certificate ${{ url }}
    example: { url: "https://example.com/" }
    <<: *request
