description: Connections, locks, replication and vacuum of the PostgreSQL server that PGHOST, PGUSER and PGDATABASE name
on:
  schedule: { cron: "*/5 * * * *" }
use: [postgres]
instructions: |
  When sessions wait, name the one that blocks them: its pid, user, state and age.

checks:
  server: { call: postgres_connections_used }
  connections: { needs: &reachable [server], call: postgres_connections_used, expect: { below: 85 } }
  blocked sessions: { needs: *reachable, call: postgres_blocked_count, expect: { below: 5 } }
  oldest transaction: { needs: *reachable, call: postgres_longest_transaction, expect: { below: 3600 } }
  replication lag: { needs: *reachable, call: postgres_replication_lag, expect: { below: 300 } }
  transaction ids: { needs: *reachable, call: postgres_wraparound_used, expect: { below: 50 } }

gather:
  sessions: { call: postgres_sessions }
  connections by user: { call: postgres_connections }

incidents: { close_after: 3 }
