description: A weekly report on GITHUB_REPOSITORY's workflows, with failure rates, flakes, time to green and minutes lost
on:
  schedule: { cron: "7 9 * * 1" }
ci_health: { days: 7 }
report: always
notify:
  - github: {}
