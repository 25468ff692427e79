description: >-
  Sessions, locks, sizes and replication of one PostgreSQL server, through psql. Its queries are fixed and read no
  table's rows. Give it a role with pg_monitor, and the password in PGPASSWORD or ~/.pgpass.
settings:
  host: { description: Default is PGHOST., default: "${{ env.PGHOST }}" }
  port: { description: Default is PGPORT., default: "${{ env.PGPORT }}" }
  user: { description: Default is PGUSER., default: "${{ env.PGUSER }}" }
  database: { description: Default is PGDATABASE., default: "${{ env.PGDATABASE }}" }

# -X ignores ~/.psqlrc, and -w never asks for a password.
commands:
  connections_used:
    description: One number, the percentage of max_connections in use; it fails when the server cannot be reached
    when: Clients cannot connect
    message: ${{ value }}% of the connections are in use (limit ${{ limit }})
    run:
      - psql
      - -XwAtc
      - select round(100.0 * sum(numbackends) / current_setting('max_connections')::int) from pg_stat_database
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
        PGOPTIONS: -c default_transaction_read_only=on -c statement_timeout=15s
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
    run:
      - psql
      - -XwAtc
      - >-
        with sessions as (select * from pg_stat_activity where datname is not null and usename is not null),
        limits (name, most, role, db) as (
        select 'server', current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int,
        null::name, null::name
        union all select 'role ' || rolname, rolconnlimit, rolname, null from pg_roles where rolconnlimit > 0
        union all select 'database ' || datname, datconnlimit, null, datname from pg_database where datconnlimit > 0)
        select format('%s: %s%% of %s connections used, %s by user %s (application %s, %s)',
        name, round(100 * total / most), most, held, usename, coalesce(nullif(application_name, ''), 'unnamed'), state)
        from limits, lateral (select usename, application_name, state, count(*) as held, sum(count(*)) over () as total
        from sessions where usename = coalesce(role, usename) and datname = coalesce(db, datname)
        and (name = 'server' or pid <> pg_backend_pid())
        group by 1, 2, 3 order by 4 desc limit 1) as holder order by total / most desc
    example: {}
    <<: *server
  blockers:
    description: How many sessions wait for a lock, then each session at the head of a queue, with its query up to the first literal
    when: Queries hang, and you need to know who holds them up
    run:
      - psql
      - -XwAtc
      - >-
        with recursive waits as (
        select pid, unnest(pg_blocking_pids(pid)) as blocker from (select distinct pid from pg_locks where not granted) as w),
        queues (head, pid) as (
        select blocker, pid from waits where blocker not in (select pid from waits)
        union select head, waits.pid from queues join waits on blocker = queues.pid)
        select line from (
        select format('waiting for a lock: %s sessions', count(distinct pid)) as line, null::bigint as held from waits
        union all select format('pid %s blocks %s sessions (user %s, %s for %s): %s', head, held, usename, state,
        date_trunc('second', now() - xact_start),
        left(regexp_replace(regexp_replace(query, '[''$].*', '...'), '\s+', ' ', 'g'), 200)), held
        from (select head, count(*) as held from queues group by 1) as heads left join pg_stat_activity on pid = head
        ) as lines order by held desc limit 11
    example: {}
    <<: *server
  longest_transaction:
    description: One number, the age in seconds of the oldest open transaction
    when: Locks pile up, or vacuum makes no progress
    message: A transaction has been open for ${{ value }} s (limit ${{ limit }})
    run:
      - psql
      - -XwAtc
      - >-
        select coalesce(round(extract(epoch from max(now() - xact_start))), 0)
        from pg_stat_activity where backend_type = 'client backend'
    example: {}
    <<: *server
  blocked_count:
    description: One number, how many sessions are waiting for a lock
    when: Queries hang
    message: ${{ value }} sessions wait for a lock (limit ${{ limit }})
    run: [psql, -XwAtc, select count(distinct pid) from pg_locks where not granted]
    example: {}
    <<: *server
  replication_lag:
    description: One number, the seconds by which this standby, or this primary's slowest standby, is behind
    when: Reads from a replica are stale
    message: A standby is ${{ value }} s behind (limit ${{ limit }})
    run:
      - psql
      - -XwAtc
      - >-
        select coalesce(round(extract(epoch from case
        when not pg_is_in_recovery() then (select max(replay_lag) from pg_stat_replication)
        when pg_last_wal_receive_lsn() = pg_last_wal_replay_lsn() and exists (select from pg_stat_wal_receiver) then interval '0'
        else now() - coalesce(pg_last_xact_replay_timestamp(), pg_postmaster_start_time()) end)), 0)
    example: {}
    <<: *server
  wraparound_used:
    description: One number, the percentage of transaction ids used; at 100 the server stops taking writes
    when: You need to know whether vacuum is keeping up
    message: ${{ value }}% of the transaction ids are used (limit ${{ limit }})
    run: [psql, -XwAtc, "select round(100.0 * max(age(datfrozenxid)) / 2147483647) from pg_database"]
    example: {}
    <<: *server
  sessions:
    description: Sessions that are not idle, oldest first, with what blocks each and its query up to the first literal
    when: You need to know who holds a lock or runs a slow query
    # A query's literals may be passwords or personal data.
    run:
      - psql
      - -XwAc
      - >-
        select pid, usename, datname, state, wait_event, pg_blocking_pids(pid) as blocked_by,
        date_trunc('second', now() - xact_start) as open_for,
        left(regexp_replace(regexp_replace(query, '[''$].*', '...'), '\s+', ' ', 'g'), 200) as query
        from pg_stat_activity where backend_type = 'client backend' and state <> 'idle' and pid <> pg_backend_pid()
        order by xact_start limit 50
    example: {}
    <<: *server
  connections:
    description: The number of connections for each user, application and state
    when: Connections are running out and you need to know who holds them
    run:
      - psql
      - -XwAc
      - >-
        select count(*), usename, application_name, state from pg_stat_activity
        where datname is not null group by 2, 3, 4 order by 1 desc limit 50
    example: {}
    <<: *server
  databases:
    description: Each database's size, connections, deadlocks and rollbacks
    when: The disk is filling, or transactions fail
    run:
      - psql
      - -XwAc
      - >-
        select datname, pg_size_pretty(pg_database_size(datid)) as size, numbackends, deadlocks, xact_rollback
        from pg_stat_database where datname is not null and has_database_privilege(datid, 'connect') order by 1
    example: {}
    <<: *server
  tables:
    description: The 20 largest tables, with live and dead rows, scans and last vacuum
    when: You suspect bloat or a missing index
    run:
      - psql
      - -XwAc
      - >-
        select schemaname, relname, pg_size_pretty(pg_total_relation_size(relid)) as size, n_live_tup, n_dead_tup,
        seq_scan, idx_scan, greatest(last_vacuum, last_autovacuum)::date as vacuumed
        from pg_stat_user_tables order by pg_total_relation_size(relid) desc limit 20
    example: {}
    <<: *server
  replication_slots:
    description: Each replication slot, whether it is active, and how much WAL it holds back
    when: WAL fills the disk, or a standby is behind
    run:
      - psql
      - -XwAc
      - >-
        select slot_name, active, pg_size_pretty(pg_wal_lsn_diff(case when pg_is_in_recovery()
        then pg_last_wal_replay_lsn() else pg_current_wal_lsn() end, restart_lsn)) as held from pg_replication_slots
    example: {}
    <<: *server
