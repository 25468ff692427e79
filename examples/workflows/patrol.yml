name: Patrol
on:
  schedule:
    - cron: "*/15 * * * *"
  workflow_dispatch:
permissions: {}
concurrency: patrol
jobs:
  patrol:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      issues: write
    steps:
      - uses: agent-reach/agent-reach@v1 # zizmor: ignore[unpinned-uses] Pin the commit that you have reviewed.
        with:
          playbook: site # .github/agent-reach/site.yml
          openai-api-key: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env] An optional key; add an environment if you wish.
