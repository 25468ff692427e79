description: Pipelines, merge requests and issues of one GitLab project, through glab and GITLAB_TOKEN.
settings:
  repo: { description: GROUP/PROJECT. GITLAB_HOST names the server., required: true }

# Numbers only: glab would take an address as leave to read another project or server.
commands:
  pipelines:
    description: The latest pipelines, with result, branch and id
    when: You need to know whether CI is failing, and since when
    run: glab ci list --repo ${{ settings.repo }} --per-page ${{ count }}
    params:
      count: &count { type: integer, min: 1, max: 100, default: 20 }
    example: { count: 10 }
    <<: &gitlab
      network: true
      env: [GITLAB_TOKEN, GITLAB_HOST, HTTPS_PROXY, NO_PROXY, SSL_CERT_FILE]
      set_env: { GLAB_NO_PROMPT: 1, GLAB_CHECK_UPDATE: "false", GLAB_SEND_TELEMETRY: "false" }
      reads: ["${{ env.SSL_CERT_FILE }}"]
  job_log:
    description: The log of one job
    when: You need to know why a job failed
    run: glab ci trace ${{ id }} --repo ${{ settings.repo }}
    params:
      id: &number { type: integer, min: 1 }
    example: { id: 1 }
    <<: *gitlab
  merge_requests:
    description: The open merge requests
    when: You need to know what is being changed
    run: glab mr list --repo ${{ settings.repo }} --per-page ${{ count }}
    params: { count: *count }
    example: { count: 10 }
    <<: *gitlab
  merge_request:
    description: One merge request's title, state and description
    when: You need to know what a change was meant to do
    run: glab mr view ${{ number }} --repo ${{ settings.repo }}
    params: { number: *number }
    example: { number: 1 }
    <<: *gitlab
  issues:
    description: The open issues
    when: You need to know whether a problem has been reported
    run: glab issue list --repo ${{ settings.repo }} --per-page ${{ count }}
    params: { count: *count }
    example: { count: 10 }
    <<: *gitlab
  issue:
    description: One issue's title, state and text
    when: An issue looks relevant
    run: glab issue view ${{ number }} --repo ${{ settings.repo }}
    params: { number: *number }
    example: { number: 1 }
    <<: *gitlab
