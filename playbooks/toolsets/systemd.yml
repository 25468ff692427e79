description: The state and journal of systemd units.
settings:
  units: { description: The units that it may look at. Default is any., narrows: unit, removes: [errors] }

commands:
  failed_count:
    description: One number, how many units have failed
    when: You need to know whether any service is down
    message: ${{ value }} of systemd's units have failed
    run: systemctl show --property=NFailedUnits --value
    example: {}
    <<: &manager
      host: true
      reads: [/run/systemd/system]
      sockets: [/run/dbus/system_bus_socket, /run/systemd/private]
      # Otherwise it takes the sandbox for a chroot, does nothing and exits with 0.
      set_env: { SYSTEMD_IGNORE_CHROOT: 1 }
  failed:
    description: The units that have failed, one a line; nothing when there are none
    when: You need to know which service is down
    run: systemctl list-units --state=failed --no-legend --plain --no-pager
    example: {}
    <<: *manager
  is_active:
    description: One word, a unit's state; it fails unless that is "active"
    when: You need to know whether one service is running
    run: systemctl is-active -- ${{ unit }}
    params:
      unit: &unit { type: string, description: A unit such as nginx.service, pattern: '\w[\w@.:-]*', max_length: 200 }
    example: { unit: nginx.service }
    <<: *manager
  status:
    description: A unit's state, last result, exit status, restarts and memory
    when: A unit has failed or keeps restarting
    # Chosen properties only: Environment and ExecStart often hold passwords.
    run: >-
      systemctl show --no-pager
      --property=Id,LoadState,ActiveState,SubState,Result,ExecMainStatus,NRestarts,StateChangeTimestamp,MemoryCurrent,MemoryMax
      -- ${{ unit }}
    params: { unit: *unit }
    example: { unit: nginx.service }
    <<: *manager
  journal:
    description: The last lines that one unit logged
    when: You need a service's own account of a failure
    run: builtin:systemd journal ${{ unit }} ${{ lines }}
    params:
      unit: *unit
      lines: { type: integer, min: 1, max: 2000, default: 100 }
    example: { unit: nginx.service, lines: 50 }
    reads: &journal [/var/log/journal, /run/log/journal]
  errors:
    description: Errors that any unit logged in the last minutes
    when: Something is wrong and you do not know which service
    run: journalctl --no-pager --output=short-iso --lines=200 --priority=err --since=-${{ minutes }}min
    params:
      minutes: { type: integer, min: 1, max: 10080, default: 60 }
    example: { minutes: 30 }
    reads: *journal
  kernel:
    description: The kernel's warnings since boot
    when: You suspect the out-of-memory killer or a failing disk
    run: journalctl --no-pager --output=short-iso --lines=200 --priority=warning --dmesg
    example: {}
    reads: *journal
