name: Agent-Reach
on: # zizmor: ignore[dangerous-triggers] A pull request's code runs only in the prove job's sandbox, after a label.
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
  # Reports, answers, and checks labels. It runs no code of a pull request's.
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
    outputs:
      next: ${{ steps.agent.outputs.next }}
      grant: ${{ steps.agent.outputs.grant }}
    steps:
      # Only a playbook's commands need this.
      - uses: actions/checkout@v4 # zizmor: ignore[unpinned-uses] Pin the commit that you have reviewed.
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - id: agent
        uses: agent-reach/agent-reach@v1 # zizmor: ignore[unpinned-uses] Pin the commit that you have reviewed.
        with:
          openai-api-key: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env] An optional key; add an environment if you wish.

  # Runs the repository's code, in a sandbox, with a token that can only read.
  prove:
    needs: respond
    if: needs.respond.outputs.next == 'prove'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      issues: read
      pull-requests: read
    outputs:
      proof: ${{ steps.agent.outputs.proof }}
    steps:
      - name: Enable the sandbox
        run: |
          bwrap --unshare-all --ro-bind / / true && exit
          sudo apt-get update && sudo apt-get install -y bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # Set up here any toolchain that the runner lacks.
      - id: agent
        uses: agent-reach/agent-reach@v1 # zizmor: ignore[unpinned-uses] Pin the commit that you have reviewed.
        with:
          mode: prove
          grant: ${{ needs.respond.outputs.grant }}
          openai-api-key: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env] An optional key; add an environment if you wish.

  # Checks the grant and the patch again, and tells the thread, of a failed attempt too. It runs no code and no model.
  publish:
    needs: [respond, prove]
    if: ${{ !cancelled() && needs.respond.outputs.next == 'prove' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write # for the draft's branch
      issues: write
      pull-requests: write
    steps:
      - uses: agent-reach/agent-reach@v1 # zizmor: ignore[unpinned-uses] Pin the commit that you have reviewed.
        with:
          mode: publish
          grant: ${{ needs.respond.outputs.grant }}
          proof: ${{ needs.prove.outputs.proof }}
