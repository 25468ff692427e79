# The built-in triage, with time for a model that runs on a CPU.
version: 1
limits: { time: 30m }
