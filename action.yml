name: Agent-Reach
description: Diagnoses failed runs and alerts with real quotes and computed verdicts. Writes nothing without a label.
branding: { icon: activity, color: blue }

inputs:
  github-token:
    description: The token that reads runs and posts reports.
    default: ${{ github.token }}
  openai-api-key:
    description: The model's key. With neither this nor a base URL, reports hold the evidence alone.
  openai-base-url:
    description: The address of any OpenAI-compatible API.
  model:
    description: The model's name.
  playbook:
    description: One playbook, by name or by its path on the default branch. By default, all that match the event.
  dry-run:
    description: Set to true to write the job summary and nothing else.
    default: "false"
  rerun-wait:
    description: How long to wait for a rerun that it starts, such as `15m`. GitHub announces none that `github.token` started.
    default: 0s
  fixes:
    description: Set to false in a workflow that lacks the two later jobs of a fix. `agent:fix` is then refused at once.
    default: "true"
  mode:
    description: "`respond`, or `prove` and `publish` in the two later jobs of a fix."
    default: respond
  grant:
    description: For `prove` and `publish`, the `grant` output of the `respond` job.
  proof:
    description: For `publish`, the `proof` output of the `prove` job.
  bot-login:
    description: The account that the token posts as. Needed only for a GitHub App's token.
  workflow-token:
    description: Leave it as it is. It is only compared with `github-token`, to tell whether GitHub will hold a draft's runs.
    default: ${{ github.token }}

outputs:
  outcome:
    description: diagnosed, evidence-only, healthy, acted, skipped, refused or failed.
  reason:
    description: Why it skipped, refused or failed, or why there is no explanation.
  report:
    description: The report, as JSON.
  url:
    description: The comment or issue that holds the report.
  record:
    description: The path of the run record, a file of JSON lines that a later step can upload.
  next:
    description: The `mode` of the job that should follow, or empty.
  grant:
    description: Names the authorised fix for the jobs that follow. It is no credential, since they check it again.
  proof:
    description: From `prove`, the patch and the check's output, or what was tried.

runs:
  using: node24
  main: dist/action.js
