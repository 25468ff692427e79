description: Expiry of, and trust in, the certificate of the https address in PATROL_URL, or in each target's url
on:
  schedule: { cron: "17 */6 * * *" }
use:
  - http: { hosts: ["${{ target.url || env.PATROL_URL }}"] }

checks:
  days left:
    call: http_certificate_days
    with: &address { url: "${{ target.url || env.PATROL_URL }}" }
    expect: { above: 14 }
  trust:
    call: http_certificate
    with: *address
    expect: { extract: '^trusted: (?:no \()?(\w+)', equals: "yes" }
    message: The certificate of ${{ url }} is not trusted (${{ value }})

gather:
  certificate: { call: http_certificate, with: *address }

known:
  - matches: "trusted: no \\(CERT_HAS_EXPIRED\\)"
    category: configuration
    summary: The certificate, or one in its chain, has expired.
    next_steps: ["Renew it, and reload the server that presents it."]
  - matches: "trusted: no \\(UNABLE_TO_(VERIFY_LEAF_SIGNATURE|GET_ISSUER_CERT)"
    category: configuration
    summary: The server does not send its certificate's whole chain, or its issuer is not one that we trust.
    next_steps: ["Have it send the intermediate certificates too. Name a private authority in NODE_EXTRA_CA_CERTS."]
  - matches: "trusted: no \\(ERR_TLS_CERT_ALTNAME_INVALID\\)"
    category: configuration
    summary: The certificate is for other names than this one.
    next_steps: ["Add the name to it, or check which site the server takes this name for."]
  - matches: '^in its chain: (?<name>.*), which has (?<days>\d|1[0-4]) days left'
    category: configuration
    summary: The site's own certificate lasts, but ${{ match.name }}, which vouches for it, expires in ${{ match.days }} days.
    next_steps: ["Get the current chain from the issuer, and reload the server that presents it."]

tests:
  it expires soon:
    env: &site { PATROL_URL: "https://shop.example.com" }
    outputs: { http_certificate_days: 9, http_certificate: "trusted: yes" }
    expect: { checks: { days left: failing, trust: healthy } }
  it has expired:
    env: *site
    outputs: { http_certificate: "trusted: no (CERT_HAS_EXPIRED)" }
    expect: { checks: { trust: failing }, summary: has expired }
