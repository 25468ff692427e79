description: Health of a Linux host's disks, memory and load
on:
  schedule: { cron: "*/5 * * * *" }
use: [linux, systemd]
instructions: |
  Name what takes the space, the memory or the processor, with its size.
  For a full disk, follow the largest folder down with linux_folder_sizes.

checks:
  disk:
    call: linux_mounts
    expect: &room { extract: '^(?<name>/.*): (?<value>\d+)% of', below: 90 }
    message: ${{ member }} is ${{ value }}% full (limit ${{ limit }})
  inodes:
    call: linux_mounts
    with: { of: inodes }
    expect: *room
    message: ${{ member }} has used ${{ value }}% of its inodes (limit ${{ limit }})
  memory: { call: linux_memory_used, expect: { below: 92 } }
  load: { call: linux_load, expect: { below: 3 } }

gather:
  largest: { call: linux_largest, with: { path: "${{ checks.disk.member }}" } }
  disks: { call: linux_disks }
  memory figures: { call: linux_memory }
  processes by memory: { call: linux_processes, with: { by: mem } }
  processes by processor: { call: linux_processes, with: { by: cpu } }

known:
  - matches: '^file (?<file>/.*) takes (?<size>\S+), (?<share>[5-9]\d|100)% of the used space$'
    category: infrastructure
    summary: A disk is filling up, and one file takes ${{ match.share }}% of what is used, ${{ match.file }} (${{ match.size }}).
    next_steps: ["Find what writes it. Deleting a file that a program holds open frees nothing."]
  - matches: '^(?<mount>/.*): (?<share>9\d|100)% of inodes used'
    category: infrastructure
    summary: ${{ match.mount }} has used ${{ match.share }}% of its inodes, so it will refuse new files even with space free.
    next_steps: ["Find the folder with very many small files: du --inodes -x MOUNT | sort -n | tail"]

# A figure that hovers at its limit would otherwise open and close an incident on every run.
incidents: { close_after: 3 }
