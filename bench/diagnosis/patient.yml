# The built-in triage, for a model that runs on a CPU and may never stop talking.
version: 1
limits: { time: 30m, reply_tokens: 400 }
