description: Connections, locks, replication and vacuum of the PostgreSQL server that PGHOST, PGUSER and PGDATABASE name
on:
  schedule: { cron: "*/5 * * * *" }
use:
  - postgres:
      host: ${{ target.host || env.PGHOST }}
      port: ${{ target.port || env.PGPORT }}
      user: ${{ target.user || env.PGUSER }}
      database: ${{ target.database || env.PGDATABASE }}
instructions: |
  When sessions wait, name the one that blocks them: its pid, user, state and age.

checks:
  server: { call: postgres_connections_used }
  connections:
    needs: &reachable [server]
    call: postgres_connection_limits
    expect: { extract: '^(?<name>.+?): (?<value>\d+)% of', below: 85 }
    message: ${{ value }}% of the connections allowed (${{ member }}) are in use (limit ${{ limit }})
  blocked sessions:
    needs: *reachable
    call: postgres_blockers
    expect: { extract: '^waiting for a lock: (\d+)', below: 5 }
    message: ${{ value }} sessions wait for a lock (limit ${{ limit }})
  oldest transaction: { needs: *reachable, call: postgres_longest_transaction, expect: { below: 3600 } }
  standbys:
    needs: *reachable
    call: postgres_replication_faults
    expect: { not_matches: "^(?<name>[^:]+): .+" }
    message: ${{ found }}
  replication lag: { needs: *reachable, call: postgres_replication_lag, expect: { below: 300 } }
  transaction ids: { needs: *reachable, call: postgres_wraparound_used, expect: { below: 50 } }

gather:
  sessions: { call: postgres_sessions }
  connections by user: { call: postgres_connections }

known:
  - matches: "FATAL: +(?:sorry, too many clients already|remaining connection slots are reserved|too many connections for)"
    category: infrastructure
    summary: PostgreSQL is running, but its connections are used up, so it refuses new ones.
    next_steps:
      - Find the client that leaks them. On the server, `ps -ef | grep postgres:` lists each with its user and address.
      - Make room with a pooler or a higher limit.
  - matches: '^pid (?<pid>\d+) blocks (?<count>\d+) sessions \((?<session>.*?)\): (?<query>.*)'
    category: infrastructure
    summary: "Session ${{ match.pid }} (${{ match.session }}) holds up ${{ match.count }} others. Its last query: ${{ match.query }}"
    next_steps:
      ["Have its owner commit, or end it and lose its transaction: select pg_terminate_backend(${{ match.pid }})"]
  - matches: '^(?<limit>.+?): (?<share>8[5-9]|9\d|\d{3})% of (?<most>\d+) connections used, (?<holder>.*)'
    category: infrastructure
    summary: "${{ match.share }}% of the ${{ match.most }} connections allowed (${{ match.limit }}) are used, ${{ match.holder }}."
    next_steps: ["Look for a leak in that client, or make its pool smaller."]
  - matches: '^slot (?<slot>\w+): (?<fault>it is lost.*|its standby is not connected)'
    category: infrastructure
    summary: "Replication through the slot ${{ match.slot }} has stopped: ${{ match.fault }}."
    next_steps:
      ["Bring its standby back. If that is gone for good: select pg_drop_replication_slot('${{ match.slot }}')"]
  - matches: '^The role \S+ cannot see .*? Run: (?<grant>grant pg_monitor to \S+)'
    category: configuration
    summary: Some checks cannot be judged, because their role may not see other roles' sessions.
    next_steps: ["As a superuser: ${{ match.grant }}"]
  - matches: 'FATAL: +password authentication failed for user "(?<user>.*)"'
    category: configuration
    summary: PostgreSQL refuses the password of ${{ match.user }}, so nothing was checked.
    next_steps: ["Correct PGPASSWORD or ~/.pgpass."]
  - matches: "connection to server at (?<server>.*) failed: Connection refused"
    category: infrastructure
    summary: Nothing listens at ${{ match.server }}. PostgreSQL is down, or is on another address.
    next_steps: ["Read the end of the server's log, then start it."]

incidents: { close_after: 3 }

tests:
  one session blocks others:
    outputs:
      postgres_blockers: |
        waiting for a lock: 7 sessions
        pid 812 blocks 7 sessions (user shop, idle in transaction for 00:14:03): lock table orders
    expect: { checks: { blocked sessions: failing }, summary: Session 812 }
  connections are used up:
    outputs:
      postgres_connections_used: { stderr: "psql: error: FATAL:  sorry, too many clients already", exit_code: 2 }
    expect: { checks: { server: failing }, summary: its connections are used up }
