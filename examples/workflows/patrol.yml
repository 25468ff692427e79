name: Agent-Reach patrol # The workflow that init writes starts no job for a run of this name.
on:
  schedule:
    - cron: "*/15 * * * *"
  workflow_dispatch:
permissions: {}
concurrency: patrol
jobs:
  patrol:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      issues: write
    steps:
      - uses: actions/checkout@v7 # zizmor: ignore[unpinned-uses] Pin the commit that you have reviewed.
        with:
          persist-credentials: false
      - name: Enable the sandbox
        continue-on-error: true
        run: |
          bwrap --unshare-all --ro-bind / / true && exit
          sudo apt-get update || true # one broken source need not stop the install
          sudo apt-get install -y bubblewrap
          sudo sysctl -ew kernel.apparmor_restrict_unprivileged_userns=0
          bwrap --unshare-all --ro-bind / / true
      - uses: ./.github/actions/agent-reach # as in the workflow that init wrote
        with:
          playbook: site # .github/agent-reach/site.yml
          openai-api-key: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env] An optional key; add an environment if you wish.
