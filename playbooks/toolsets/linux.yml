description: Disk, memory, load, processes, ports and logs of this Linux host.
settings:
  logs: { description: The folders whose logs it may read. Default is /var/log., narrows: file }

commands:
  disk_used:
    description: One number, the percentage of space used on the file system that holds a path
    when: You need to know whether a disk is full
    message: ${{ path }} is ${{ value }}% full (limit ${{ limit }})
    run: df --output=pcent -- ${{ path }}
    params:
      path: &anywhere { type: path, within: [/], default: / }
    example: { path: / }
  inodes_used:
    description: One number, the percentage of inodes used on the file system that holds a path
    when: Writes fail with "No space left" though space is free
    message: ${{ path }} has used ${{ value }}% of its inodes (limit ${{ limit }})
    # Some file systems have no fixed number of inodes, and df prints a dash for them.
    run: [sh, -c, 'used=$(df --output=ipcent -- "$1") && echo "$used" | tr - 0', sh, "${{ path }}"]
    params: { path: *anywhere }
    example: { path: / }
  mounts:
    description: Every mount that can fill up, fullest first, with the percentage of its space or inodes that is used
    when: You need to know whether any disk is full
    run: builtin:linux mounts ${{ of }}
    # df exits with 1 when any one mount is closed to this user.
    ok: [0, 1]
    params:
      of: { type: enum, values: [space, inodes], default: space }
    example: { of: inodes }
    set_env: { LC_ALL: C }
    host: true
    # The sandbox would otherwise cover these, and any mount below them.
    reads: [/run, /tmp, /var/tmp, "~"]
  largest:
    description: The largest files and folders below a path, on its file system, as far as five seconds' search finds
    when: A disk is full and you need to know at once what fills it
    run:
      - sh
      - -c
      - |
        used=$(df -k --output=used -- "$1" | tail -n 1)
        { timeout 5 du -xak --threshold=100K -- "$1" 2>/dev/null; [ $? != 124 ] || echo "The search was cut short." >&2; } |
          sort -rn | head -n 12 | while read -r size path; do
            [ -d "$path" ] && kind=folder || kind=file
            echo "$kind $path takes $(numfmt --from-unit=1024 --to=iec "$size"), $((100 * size / (used + 1)))% of the used space"
          done
      - sh
      - ${{ path }}
    params: { path: *anywhere }
    example: { path: /var/log }
    set_env: { LC_ALL: C }
  disks:
    description: Size, use and mount point of every disk
    when: You need to find which disk is filling up
    run: df -hP -x tmpfs -x devtmpfs -x squashfs
    example: {}
    host: true
    # It exits with 1 when any one mount is closed to this user.
    ok: [0, 1]
  folder_sizes:
    description: The size of each entry over 1 MB in one folder
    when: A disk is full and you need to find what fills it
    run: du -xah --max-depth=1 --threshold=1M -- ${{ path }}
    params: { path: *anywhere }
    example: { path: /var/log }
    ok: [0, 1]
    timeout: 60s
    cache: 1m
  memory_used:
    description: One number, the percentage of memory that is not available to programs
    when: You need to know whether memory is short
    message: Memory is ${{ value }}% full (limit ${{ limit }})
    run: builtin:linux memory_used
    reads: [/proc/meminfo]
    example: {}
  memory:
    description: Total, used and available memory and swap, in MB
    when: Memory is short and you need the figures
    run: free -m
    example: {}
  load:
    description: One number, the five-minute load average for each processor; above 1, work is waiting
    when: You need to know whether the host is overloaded
    message: The load is ${{ value }} for each processor (limit ${{ limit }})
    run: builtin:linux load
    reads: [/proc/loadavg, /proc/stat]
    example: {}
  uptime:
    description: Time since the last boot, and the load averages
    when: You suspect a restart
    run: uptime
    example: {}
  changes:
    description: A reboot in the last minutes, and the latest 15 packages that were installed or upgraded and services that were started
    when: You need to know what changed just before the trouble
    # It reads processes and not systemd's socket, so that any account may run it.
    run:
      - sh
      - -c
      - |
        now=$(date +%s); since=$((now - 60 * $1)); booted=$(awk '/^btime/ { print $2 }' /proc/stat)
        say() { echo "Changed just before: $2 at $(date -u -d "@$1" '+%Y-%m-%d %H:%M UTC')"; }
        [ "$booted" -lt "$since" ] || say "$booted" "the host was booted"
        {
          cat /var/log/dpkg.log.1 /var/log/dpkg.log | awk -v since="$(date -d "@$since" '+%F %T')" '$1 " " $2 >= since && $3 ~ /^(upgrade|install)$/ {
            print $1 "T" $2, "the package " $4, ($5 == "<none>" ? "was installed as " $6 : "went from " $5 " to " $6) }' |
            tail -n 15 | while read -r at what; do say "$(date -d "$at" +%s)" "$what"; done
          rpm -qa --qf '%{INSTALLTIME} %{NAME} %{VERSION}-%{RELEASE}\n' | awk -v since="$since" '$1 >= since' | sort -n |
            tail -n 15 | while read -r at name version; do say "$at" "the package $name was installed or upgraded to $version"; done
          ps -eo etimes=,unit:200= | awk -v now="$now" -v since="$since" -v booted="$booted" '
            $2 ~ /\.service$/ && $2 !~ /^user@/ && $1 + 1 > age[$2] { age[$2] = $1 + 1 }
            END { for (unit in age) { at = now - age[unit]; if (at >= since && at > booted + 300) print at, unit } }' |
            sort -n | tail -n 15 | while read -r at unit; do say "$at" "$unit was started or restarted"; done
        } 2>/dev/null
      - sh
      - ${{ minutes }}
    params:
      minutes: { type: integer, min: 1, max: 10080, default: 120 }
    example: { minutes: 30 }
    set_env: { LC_ALL: C }
    reads: [/var/log/dpkg.log, /var/log/dpkg.log.1, /var/lib/rpm]
    host: true
  processes:
    description: Processes by their use of processor or memory, busiest first
    when: Load or memory is high and you need to know who uses it
    # Names only: a command line often holds a password.
    run: ps -eo pid,user,pcpu,pmem,rss,etime,stat,comm --sort=-p${{ by }}
    params:
      by: { type: enum, values: [cpu, mem], default: cpu }
    example: { by: mem }
    host: true
  process_count:
    description: One number, how many processes have exactly this name
    when: You need to know whether a program is running
    message: ${{ value }} processes are named ${{ name }}
    run: builtin:linux process_count ${{ name }}
    params:
      name: { type: string, description: The first 15 characters of its name, pattern: '[\w.:-]+', max_length: 15 }
    example: { name: nginx }
    ok: [0, 1]
    host: true
  ports:
    description: The TCP and UDP ports that are listening
    when: A connection is refused
    run: ss -ltun
    example: {}
    network: true
  log_tail:
    description: The last lines of one log file
    when: You need a service's own account of what happened last
    run: builtin:files tail ${{ lines }} ${{ file }}
    params:
      file: &log { type: path, within: [/var/log] }
      lines: { type: integer, min: 1, max: 2000, default: 100 }
    example: { file: /var/log/syslog }
  log_search:
    description: Lines of one log file that contain a text, in any case
    when: You are looking for a certain error
    run: builtin:files search_log ${{ text }} ${{ file }}
    params:
      text: { type: string, max_length: 200, allow_dash: true }
      file: *log
    example: { text: error, file: /var/log/syslog }
    ok: [0, 1]
