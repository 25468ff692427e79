name: Agent-Reach
on: # zizmor: ignore[dangerous-triggers] Nothing here checks out or runs the failed run's code.
  workflow_run:
    workflows: ["**"]
    types: [completed]
permissions: {}
jobs:
  respond:
    runs-on: ubuntu-latest
    permissions:
      actions: read
      checks: read
      contents: read
      issues: write
      pull-requests: write
    steps:
      - uses: agent-reach/agent-reach@v1 # zizmor: ignore[unpinned-uses] Pin the commit that you have reviewed.
        with:
          openai-api-key: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env] An optional key; add an environment if you wish.
