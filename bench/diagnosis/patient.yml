# The built-in triage, with the limits that docs/models.md advises for a small model on a CPU.
version: 1
limits: { turns: 1, time: 30m, reply_tokens: 600 }
