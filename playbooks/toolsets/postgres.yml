description: >-
  Sessions, locks, sizes and replication of one PostgreSQL server, through psql. Its queries are fixed and read no
  table's rows. Give it a role with pg_monitor, and the password in PGPASSWORD or ~/.pgpass.
settings:
  host: { description: Default is PGHOST., default: "${{ env.PGHOST }}" }
  port: { description: Default is PGPORT., default: "${{ env.PGPORT }}" }
  user: { description: Default is PGUSER., default: "${{ env.PGUSER }}" }
  database: { description: Default is PGDATABASE., default: "${{ env.PGDATABASE }}" }

commands:
  connections_used:
    description: One number, the percentage of max_connections in use; it fails when the server cannot be reached
    when: Clients cannot connect
    message: ${{ value }}% of the connections are in use (limit ${{ limit }})
    run: builtin:postgres connections_used
    example: {}
    <<: &server
      network: true
      env: [PGPASSWORD, PGPASSFILE, PGSSLMODE, PGSSLROOTCERT, PGSSLCERT, PGSSLKEY]
      set_env:
        PGHOST: ${{ settings.host }}
        PGPORT: ${{ settings.port }}
        PGUSER: ${{ settings.user }}
        PGDATABASE: ${{ settings.database }}
        PGAPPNAME: agent-reach
        PGCONNECT_TIMEOUT: 10
      sockets: [/var/run/postgresql, "${{ settings.host }}"]
      reads:
        - ~/.pgpass
        - ~/.postgresql
        - /etc/postgresql-common
        - ${{ env.PGPASSFILE }}
        - ${{ env.PGSSLROOTCERT }}
        - ${{ env.PGSSLCERT }}
        - ${{ env.PGSSLKEY }}
  connection_limits:
    description: How much of the server's, and each role's and database's, limit on connections is used, and by whom most
    when: Clients are refused for too many connections
    run: builtin:postgres connection_limits
    example: {}
    <<: *server
  blockers:
    description: How many sessions wait for a lock, then each session at the head of a queue, with its query up to the first literal
    when: Queries hang, and you need to know who holds them up
    run: builtin:postgres blockers
    example: {}
    <<: *server
  longest_transaction:
    description: One number, the age in seconds of the oldest open transaction
    when: Locks pile up, or vacuum makes no progress
    message: A transaction has been open for ${{ value }} s (limit ${{ limit }})
    run: builtin:postgres longest_transaction
    example: {}
    <<: *server
  blocked_count:
    description: One number, how many sessions are waiting for a lock
    when: Queries hang
    message: ${{ value }} sessions wait for a lock (limit ${{ limit }})
    run: builtin:postgres blocked_count
    example: {}
    <<: *server
  replication_lag:
    description: One number, the seconds by which this standby, or this primary's slowest standby, is behind
    when: Reads from a replica are stale
    message: A standby is ${{ value }} s behind (limit ${{ limit }})
    run: builtin:postgres replication_lag
    example: {}
    <<: *server
  replication_faults:
    description: Slots that are lost or whose standby is gone, and a missing synchronous standby, one a line; nothing when there are none
    when: You need to know whether every standby is still there
    run: builtin:postgres replication_faults
    example: {}
    <<: *server
  wraparound_used:
    description: One number, the percentage of transaction ids used; at 100 the server stops taking writes
    when: You need to know whether vacuum is keeping up
    message: ${{ value }}% of the transaction ids are used (limit ${{ limit }})
    run: builtin:postgres wraparound_used
    example: {}
    <<: *server
  sessions:
    description: Sessions that are not idle, oldest first, with what blocks each and its query up to the first literal
    when: You need to know who holds a lock or runs a slow query
    run: builtin:postgres sessions
    example: {}
    <<: *server
  connections:
    description: The number of connections for each user, application and state
    when: Connections are running out and you need to know who holds them
    run: builtin:postgres connections
    example: {}
    <<: *server
  databases:
    description: Each database's size, connections, deadlocks and rollbacks
    when: The disk is filling, or transactions fail
    run: builtin:postgres databases
    example: {}
    <<: *server
  tables:
    description: The 20 largest tables, with live and dead rows, scans and last vacuum
    when: You suspect bloat or a missing index
    run: builtin:postgres tables
    example: {}
    <<: *server
  replication_slots:
    description: Each replication slot, whether it is active, and how much WAL it holds back
    when: WAL fills the disk, or a standby is behind
    run: builtin:postgres replication_slots
    example: {}
    <<: *server
