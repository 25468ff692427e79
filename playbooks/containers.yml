description: Questions about Kubernetes pods, deployments and nodes, or about Docker containers
use: [kubernetes, docker]
instructions: |
  Find what is unwell first, then read its state, its events and its logs.
  Exit code 137 with OOMKilled means that the memory limit was reached: quote the limit.
