import { setTimeout as sleep } from "node:timers/promises";
import type { Pool, PoolClient, PoolConfig, QueryResult } from "pg";
import { messageOf } from "../../core/errors.ts";
import { missingDriver } from "./failures.ts";
import { readTls } from "./postgres-tls.ts";

const CONNECT_TIMEOUT_MS = 5000;
const RECONNECT_MS = 250;

export interface Postgres {
  /** A pooler, such as PgBouncer, may give each transaction to another session, so nothing may rest on a session. */
  isBehindPooler: boolean;
  isEncrypted: boolean;
  /** Connections on which a table's plain name means the one in `schema`. */
  openPool(schema: string, size?: number): SchemaPool;
}

interface SchemaPool {
  connect(): Promise<PoolClient>;
  end(): Promise<void>;
}

/** Connects once, to learn how the server is reached. */
export async function reachPostgres(url: string, env: NodeJS.ProcessEnv): Promise<Postgres> {
  const { default: pg } = await import("pg").catch(missingDriver("pg"));
  const { address: connectionString, attempts } = readTls(url, env);
  const isSocket = new pg.Client({ connectionString }).host.startsWith("/");

  function newPool(config: PoolConfig): Pool {
    const pool = new pg.Pool({ connectionTimeoutMillis: CONNECT_TIMEOUT_MS, keepAlive: true, ...config });
    // A restart of the server breaks connections. The query that meets one fails, and the pool makes another.
    return pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  }

  const refusals = new Set<string>();
  for (const ssl of isSocket ? [false] : attempts) {
    const trial = newPool({ connectionString, ssl });
    try {
      const isBehindPooler = await isPooler(trial);
      const openPool = (schema: string, max?: number) =>
        inSchema(newPool({ connectionString, ssl, max }), schema, isBehindPooler);
      return { isBehindPooler, isEncrypted: ssl !== false, openPool };
    } catch (error) {
      // A server that is away has not refused TLS, and is no reason to go without it.
      if (isDropped(error) || /timeout/.test(messageOf(error))) throw error;
      refusals.add(messageOf(error));
    } finally {
      await trial.end();
    }
  }
  if (refusals.size > 1) refusals.delete("The server does not support SSL connections");
  throw new Error([...refusals].join("; "));
}

/** A pooler makes up the process id that it greets a client with. */
async function isPooler(pool: Pool): Promise<boolean> {
  const client = await connectTwice(pool);
  try {
    const { rows } = await client.query("select pg_backend_pid() as pid");
    return rows[0].pid !== (client as PoolClient & { processID: number }).processID;
  } finally {
    client.release();
  }
}

/** No query has been sent yet, so another try is always safe. */
async function connectTwice(pool: Pool): Promise<PoolClient> {
  try {
    return await pool.connect();
  } catch (error) {
    if (!isDropped(error)) throw error;
    await sleep(RECONNECT_MS);
    return pool.connect();
  }
}

/** By the network, or by a server that is stopping or starting. */
function isDropped(error: unknown): boolean {
  const { code = "" } = error as { code?: string };
  return (
    ["ECONNREFUSED", "ECONNRESET", "EPIPE", "57P01", "57P03"].includes(code) ||
    messageOf(error) === "Connection terminated unexpectedly"
  );
}

function inSchema(pool: Pool, schema: string, isBehindPooler: boolean): SchemaPool {
  const prepared = new WeakSet<PoolClient>();
  return {
    async connect() {
      const client = await connectTwice(pool);
      if (prepared.has(client)) return client;
      try {
        if (isBehindPooler) setSchemaInEachTransaction(client, schema);
        else await client.query(`set search_path to ${schema}`);
      } catch (error) {
        client.release(true);
        throw error;
      }
      prepared.add(client);
      return client;
    },
    end: async () => (pool.ending ? undefined : pool.end()),
  };
}

/** A setting of the session would be missing from our next transaction, and would reach the pooler's other clients. */
function setSchemaInEachTransaction(client: PoolClient, schema: string): void {
  const send: (text: string, values?: unknown[]) => Promise<QueryResult> = client.query.bind(client);
  const setSchema = `set local search_path to ${schema}`;
  let isInTransaction = false;

  async function query(text: string, values?: unknown[]): Promise<QueryResult> {
    if (isInTransaction) {
      isInTransaction = !/^(?:commit|rollback)$/i.test(text);
      return send(text, values);
    }
    if (/^(?:begin|start transaction)\b/i.test(text)) {
      const result = await send(text);
      isInTransaction = true;
      await send(setSchema);
      return result;
    }
    try {
      await send(`begin; ${setSchema}`);
      const result = await send(text, values);
      await send("commit");
      return result;
    } catch (error) {
      await send("rollback").catch(() => {});
      throw error;
    }
  }
  Object.assign(client, { query });
}
