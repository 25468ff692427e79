# To change it, save a playbook of the same name in .github/agent-reach/.
version: 1
description: Why a CI run failed, and questions about an issue or a pull request
on:
  workflow_failure: { workflows: ["**"] }
  comment: true

tests:
  a compiler's error:
    log: |
      src/cart.ts(12,7): error TS2322: Type 'string' is not assignable to type 'number'.
      ##[error]Process completed with exit code 2.
    expect: { summary: not assignable }
