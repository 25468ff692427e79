name: Agent-Reach
on: # zizmor: ignore[dangerous-triggers] Nothing here checks out or runs a pull request's code.
  workflow_run:
    workflows: ["**"]
    types: [completed]
  issue_comment:
    types: [created]
  issues:
    types: [labeled]
  pull_request:
    types: [labeled]
  # Honours labels on pull requests from forks, and reports the results of reruns.
  schedule:
    - cron: "17 * * * *"
permissions: {}
jobs:
  respond:
    if: >-
      github.event_name == 'workflow_run' || github.event_name == 'schedule' ||
      contains(github.event.comment.body, '/agent') || startsWith(github.event.label.name, 'agent:')
    runs-on: ubuntu-latest
    permissions:
      actions: write # for reruns
      checks: read
      contents: read
      issues: write
      pull-requests: write
    steps:
      # Only a playbook's commands need this.
      - uses: actions/checkout@v4 # zizmor: ignore[unpinned-uses] Pin the commit that you have reviewed.
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: agent-reach/agent-reach@v1 # zizmor: ignore[unpinned-uses] Pin the commit that you have reviewed.
        with:
          openai-api-key: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env] An optional key; add an environment if you wish.
