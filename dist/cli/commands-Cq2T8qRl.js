import{n as e,t}from"./built-in-Sf7b7tBs.js";const n=e=>`format('The role %1$I cannot see ${e}. Run: grant pg_monitor to %1$I', current_user)`,r=[`select ${n(`what other roles are doing`)} from pg_stat_activity
   where query = '<insufficient privilege>' and usename is not null and datname is not null`,`select 'Sessions are not tracked. Set track_activities to on.' from pg_stat_activity where state = 'disabled'`],i=`select ${n(`how far the standbys are`)} from pg_stat_replication where state is null`,a=String.raw`left(regexp_replace(regexp_replace(query, '[''$].*', '...'), '\s+', ' ', 'g'), 200)`,o=`(select *, to_jsonb(slot) ->> 'wal_status' as wal from pg_replication_slots as slot) as slots`,s=`slot_type = 'physical' and not active and restart_lsn is not null and not pg_is_in_recovery()`,c=`(has_database_privilege(datid, 'connect') or pg_has_role('pg_read_all_stats', 'usage'))`,l={connections_used:{sql:`select round(100.0 * sum(numbackends) / current_setting('max_connections')::int) from pg_stat_database`},connection_limits:{sql:`with sessions as (select * from pg_stat_activity where datname is not null and usename is not null),
      limits (name, most, role, db) as (
        select 'server',
          current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int
            - coalesce(current_setting('reserved_connections', true)::int, 0),
          null::name, null::name
        union all select 'role ' || rolname, rolconnlimit, rolname, null from pg_roles where rolconnlimit > 0
        union all select 'database ' || datname, datconnlimit, null, datname from pg_database where datconnlimit > 0)
      select format('%s: %s%% of %s connections used, %s by user %s (application %s, %s)',
        name, round(100 * total / most), most, held, usename,
        coalesce(nullif(application_name, ''), 'unnamed'), coalesce(state, 'state hidden'))
      from limits, lateral (
        select usename, application_name, state, count(*) as held, sum(count(*)) over () as total from sessions
        where usename = coalesce(role, usename) and datname = coalesce(db, datname)
          and (name = 'server' or pid <> pg_backend_pid())
        group by 1, 2, 3 order by 4 desc limit 1) as holder
      order by total / most desc`},blockers:{sql:`with recursive waits as (
        select pid, unnest(pg_blocking_pids(pid)) as blocker
        from (select distinct pid from pg_locks where not granted) as waiting),
      queues (head, pid) as (
        select blocker, pid from waits where blocker not in (select pid from waits)
        union select head, waits.pid from queues join waits on blocker = queues.pid)
      select line from (
        select format('waiting for a lock: %s sessions', count(distinct pid)) as line, null::bigint as held from waits
        union all
        select format('pid %s blocks %s sessions (user %s, %s for %s): %s', head, held, usename,
          coalesce(state, 'state hidden'), coalesce(date_trunc('second', now() - xact_start)::text, 'an unknown time'),
          ${a}), held
        from (select head, count(*) as held from queues group by 1) as heads left join pg_stat_activity on pid = head
      ) as lines order by held desc limit 11`},longest_transaction:{sql:`select coalesce(round(extract(epoch from max(now() - began))), 0) from (
      select xact_start as began from pg_stat_activity where backend_type = 'client backend'
      union all select prepared from pg_prepared_xacts) as transactions`,unseen:r},blocked_count:{sql:`select count(distinct pid) from pg_locks where not granted`},replication_lag:{sql:`select coalesce(round(extract(epoch from case
      when not pg_is_in_recovery() then (select max(replay_lag) from pg_stat_replication)
      when pg_last_wal_receive_lsn() = pg_last_wal_replay_lsn() and exists (select from pg_stat_wal_receiver)
        then interval '0'
      else now() - coalesce(pg_last_xact_replay_timestamp(), pg_postmaster_start_time()) end)), 0)`,unseen:[i,`select format('The standby of slot %s is not connected, so its lag is not known.', slot_name)
       from ${o} where (${s}) or (slot_type = 'physical' and wal = 'lost')`]},replication_faults:{sql:`select format('slot %s: %s', slot_name, case
        when wal = 'lost' then 'it is lost, so what read from it must be set up again'
        when wal = 'unreserved' then 'it is so far behind that the next checkpoint may remove WAL which it needs'
        else 'its standby is not connected' end)
      from ${o} where wal in ('lost', 'unreserved') or (${s})
      union all select 'synchronous standby: none is connected, so commits wait'
      where not pg_is_in_recovery() and current_setting('synchronous_standby_names') <> ''
        and not exists (select from pg_stat_replication where coalesce(sync_state, 'hidden') <> 'async')`,unseen:[`${i} and current_setting('synchronous_standby_names') <> ''`]},wraparound_used:{sql:`select round(100.0 * max(age(datfrozenxid)) / 2147483647) from pg_database`},sessions:{sql:`select pid, usename, datname, state, wait_event, pg_blocking_pids(pid) as blocked_by,
        date_trunc('second', now() - xact_start) as open_for, ${a} as query
      from pg_stat_activity where backend_type = 'client backend' and state <> 'idle' and pid <> pg_backend_pid()
      order by xact_start limit 50`,isTable:!0,unseen:r},connections:{sql:`select count(*), usename, application_name, state from pg_stat_activity
      where datname is not null group by 2, 3, 4 order by 1 desc limit 50`,isTable:!0,unseen:r},databases:{sql:`select datname, pg_size_pretty(pg_database_size(datid)) as size, numbackends, deadlocks, xact_rollback
      from pg_stat_database where datname is not null and ${c} order by 1`,isTable:!0,unseen:[`select ${n(`every database`)} from pg_stat_database where datid <> 0 and not ${c}`]},tables:{sql:`select schemaname, relname, pg_size_pretty(pg_total_relation_size(relid)) as size, n_live_tup, n_dead_tup,
        seq_scan, idx_scan, greatest(last_vacuum, last_autovacuum)::date as vacuumed
      from pg_stat_user_tables order by pg_total_relation_size(relid) desc limit 20`,isTable:!0},replication_slots:{sql:`select slot_name, active, pg_size_pretty(pg_wal_lsn_diff(
        case when pg_is_in_recovery() then pg_last_wal_replay_lsn() else pg_current_wal_lsn() end, restart_lsn)) as held,
        wal as wal_status
      from ${o}`,isTable:!0}},u=`set transaction read only; set local statement_timeout = '15s';`,d=Object.fromEntries(Object.entries(l).map(([e,t])=>[e,e=>f(e,t)]));async function f(t,{sql:n,isTable:r,unseen:i=[]}){let a=i.length>0?i.join(` union all `):`select null::text where false`,[o=``,...s]=await p(t,[`${u} select 'not seen:' || coalesce(string_agg(distinct gap, ' '), '') from (${a}) as gaps (gap)`,...r?[`\\pset tuples_only off`]:[],`${u} ${n}`]);if(!o.startsWith(`not seen:`))throw new e(`psql gave an answer that we do not know: ${o}`);return o!==`not seen:`&&t.sawOnlyPart(o.slice(9)),s}async function p(n,r){let i=[`psql`,`-XwAtq`,`--set=ON_ERROR_STOP=1`,...r.flatMap(e=>[`-c`,e])];try{return(await n.run(i)).trimEnd().split(/\r?\n/)}catch(n){throw n instanceof t&&n.exitCode!==2?new e(n.message.split(`
`)[0]):n}}export{d as commands};