description: Questions about this machine's disks, memory, load, processes, ports, services and system logs
use: [linux, systemd]
instructions: |
  Measure first, then look for the cause: the folder that fills a disk, the process that takes the memory.
  Give figures with their units.
