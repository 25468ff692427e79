description: Workflow runs, pull requests and issues of one GitHub repository, through gh and GH_TOKEN or GITHUB_TOKEN.
settings:
  repo:
    {
      description: "OWNER/NAME. Default is GITHUB_REPOSITORY, or else the checkout's.",
      default: "${{ env.GITHUB_REPOSITORY }}",
    }

# Numbers only: gh would take an address or a search's repo: as leave to read another repository.
commands:
  runs:
    description: The latest workflow runs, with result, branch and id
    when: You need to know whether CI is failing, and since when
    run: gh run list --limit ${{ count }}
    params:
      count: &count { type: integer, min: 1, max: 100, default: 20 }
    example: { count: 10 }
    <<: &github
      network: true
      env: [GH_TOKEN, GITHUB_TOKEN, GH_HOST, GH_ENTERPRISE_TOKEN, HTTPS_PROXY, NO_PROXY, SSL_CERT_FILE]
      set_env: { GH_REPO: "${{ settings.repo }}", GH_PROMPT_DISABLED: 1, GH_NO_UPDATE_NOTIFIER: 1, GH_TELEMETRY: 0 }
      reads: [~/.config/gh, "${{ env.SSL_CERT_FILE }}"]
  run:
    description: One workflow run's jobs and steps, with their results
    when: You need to know where a run failed
    run: gh run view ${{ id }} --verbose
    params:
      id: &number { type: integer, min: 1 }
    example: { id: 1 }
    <<: *github
  pulls:
    description: The latest pull requests in one state
    when: You need to know what was merged lately, or what is open
    run: gh pr list --state ${{ state }} --limit ${{ count }}
    params:
      state: { type: enum, values: [open, merged, closed, all], default: open }
      count: *count
    example: { state: merged }
    <<: *github
  pull:
    description: One pull request's title, state and description
    when: You need to know what a change was meant to do
    run: gh pr view ${{ number }}
    params: { number: *number }
    example: { number: 1 }
    <<: *github
  pull_diff:
    description: One pull request's diff
    when: You need to see what a change did
    run: gh pr diff ${{ number }}
    params: { number: *number }
    example: { number: 1 }
    <<: *github
  issues:
    description: The latest issues in one state
    when: You need to know whether a problem has been reported
    run: gh issue list --state ${{ state }} --limit ${{ count }}
    params:
      state: { type: enum, values: [open, closed, all], default: open }
      count: *count
    example: { state: open }
    <<: *github
  issue:
    description: One issue's title, state and text
    when: An issue looks relevant
    run: gh issue view ${{ number }}
    params: { number: *number }
    example: { number: 1 }
    <<: *github
