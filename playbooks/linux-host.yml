description: Health of a Linux host's root disk, memory and load
on:
  schedule: { cron: "*/5 * * * *" }
use: [linux, systemd]
instructions: |
  Name what takes the space, the memory or the processor, with its size.
  For a full disk, follow the largest folder down with linux_folder_sizes.

checks:
  disk: { call: linux_disk_used, expect: { below: 90 } }
  inodes: { call: linux_inodes_used, expect: { below: 90 } }
  memory: { call: linux_memory_used, expect: { below: 92 } }
  load: { call: linux_load, expect: { below: 3 } }

gather:
  disks: { call: linux_disks }
  memory figures: { call: linux_memory }
  processes by memory: { call: linux_processes, with: { by: mem } }
  processes by processor: { call: linux_processes, with: { by: cpu } }

# A figure that hovers at its limit would otherwise open and close an incident on every run.
incidents: { close_after: 3 }
