# Written by `agent-reach init`, which upgrades this file until you edit it. Checksum: 0d76bba866abd2d4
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
  workflow_dispatch: # by hand: honours any label or result that is still waiting
permissions: {}
jobs:
  respond:
    # A job that is skipped is not billed, so none starts for an event that could not change a post.
    # A fork's label event cannot write. The end of that run can, and is our only own run to count.
    if: >-
      github.event.workflow.name != github.workflow && github.event.workflow.name != 'Agent-Reach patrol' &&
      github.event.workflow_run.event != 'dynamic' && (
        contains(fromJSON('["failure", "timed_out", "startup_failure", "cancelled"]'), github.event.workflow_run.conclusion)
        || github.event.workflow_run.conclusion == 'success' && (github.event.workflow_run.event != 'merge_group' || github.event.workflow_run.run_attempt > 1)
      )
      || github.event.workflow.name == github.workflow && github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.conclusion != 'skipped' && github.event.workflow_run.head_repository.full_name != github.repository
      || startsWith(github.event.comment.body, '/agent') || startsWith(github.event.label.name, 'agent:')
      || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      actions: write # for reruns
      checks: write # for a neutral check run
      contents: read
      issues: write
      pull-requests: write
    outputs:
      next: ${{ steps.agent.outputs.next }}
      grant: ${{ steps.agent.outputs.grant }}
    steps:
      - uses: actions/checkout@v7 # zizmor: ignore[unpinned-uses] Pin the commit that you have reviewed.
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
          sparse-checkout: ${{ !(github.event_name == 'issue_comment') && '.github/actions/agent-reach' || '' }}
      - name: Enable the sandbox
        if: github.event_name == 'issue_comment'
        continue-on-error: true
        run: |
          bwrap --unshare-all --ro-bind / / true && exit
          sudo apt-get update || true # one broken source need not stop the install
          sudo apt-get install -y bubblewrap
          sudo sysctl -ew kernel.apparmor_restrict_unprivileged_userns=0
          bwrap --unshare-all --ro-bind / / true
      - id: agent
        uses: ./.github/actions/agent-reach
        with:
          openai-api-key: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env] An optional key; add an environment if you wish.
          rerun-wait: 20m # GitHub announces no rerun that we start, so this job waits

  # Runs the repository's code, in a sandbox, with a token that can only read.
  prove:
    needs: respond
    if: needs.respond.outputs.next == 'prove'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      actions: read # for the logs of the failed jobs
      contents: read
      issues: read
      pull-requests: read
    outputs:
      proof: ${{ steps.agent.outputs.proof }}
    steps:
      - uses: actions/checkout@v7 # zizmor: ignore[unpinned-uses] Pin the commit that you have reviewed.
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
          sparse-checkout: .github/actions/agent-reach
      - name: Enable the sandbox
        continue-on-error: true # with no sandbox, your CI judges the patch
        run: |
          bwrap --unshare-all --ro-bind / / true && exit
          sudo apt-get update || true # one broken source need not stop the install
          sudo apt-get install -y bubblewrap
          sudo sysctl -ew kernel.apparmor_restrict_unprivileged_userns=0
          bwrap --unshare-all --ro-bind / / true
      # Set up here any toolchain that the runner lacks.
      - id: agent
        uses: ./.github/actions/agent-reach
        with:
          mode: prove
          grant: ${{ needs.respond.outputs.grant }}
          openai-api-key: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env] An optional key; add an environment if you wish.

  # Checks the grant and the patch again, and tells the thread, of a failed attempt too. It runs no code and no model.
  publish:
    needs: [respond, prove]
    if: ${{ !cancelled() && needs.respond.outputs.next == 'prove' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write # for the draft's branch
      issues: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7 # zizmor: ignore[unpinned-uses] Pin the commit that you have reviewed.
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
          sparse-checkout: .github/actions/agent-reach
      - id: agent
        uses: ./.github/actions/agent-reach
        with:
          mode: publish
          grant: ${{ needs.respond.outputs.grant }}
          proof: ${{ needs.prove.outputs.proof }}
