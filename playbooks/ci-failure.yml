# To change it, save a playbook of the same name in .github/agent-reach/.
version: 1
description: Why a CI run failed, and questions about an issue or a pull request
on:
  workflow_failure: { workflows: ["**"] }
  comment: true
