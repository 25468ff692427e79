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
  unit: { call: systemd_status, with: &unit { unit: "${{ alert.subject.unit }}" } }
  journal: { call: systemd_journal, with: *unit }
  changes: { call: linux_changes }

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

tests:
  all is well:
    outputs: { linux_mounts: "/: 40% of space used, 30G of 50G free", linux_memory_used: 35, linux_load: 0.4 }
    expect: { checks: { disk: healthy, memory: healthy, load: healthy } }
  one file fills a disk:
    outputs:
      linux_mounts:
        - { with: { of: space }, stdout: "/var: 96% of space used, 2.0G of 50G free" }
        - stdout: "/var: 3% of inodes used, 3.1M of 3.2M free"
      linux_largest: file /var/log/app.log takes 41G, 85% of the used space
    expect: { checks: { disk: failing, inodes: healthy }, summary: /var/log/app.log }
