import { setTimeout as sleep } from "node:timers/promises";
import type { BackendFactory, PgPool, PostgresConnectionOptions, PostgresQueueBackend } from "bullmq";
import { missingDriver } from "../database/failures.ts";
import type { Postgres } from "../database/postgres.ts";

const SCHEMA = "agent_reach_jobs";
/** For each queue and each worker. A worker keeps one of them to listen on. */
const CONNECTIONS = 4;
const POLL_MS = 250;

/**
 * Makes BullMQ's tables, or rejects, and has BullMQ connect as the store does. By itself it sends a start-up option that
 * PgBouncer refuses, and it remembers a first connection that failed for as long as the process lives.
 */
export async function openBackend(
  postgres: Postgres,
): Promise<BackendFactory<PostgresQueueBackend, PostgresConnectionOptions>> {
  const bullmq = await import("bullmq").catch(missingDriver("bullmq"));

  const setup = postgres.openPool(SCHEMA, 1);
  try {
    const client = await setup.connect();
    await bullmq.runMigrations(client, SCHEMA).finally(() => client.release());
  } finally {
    await setup.end();
  }

  class Connection extends bullmq.PostgresConnection {
    override async waitUntilReady() {}

    override async close() {
      await super.close();
      await this.pool.end();
    }
  }

  /** LISTEN needs a session of its own. */
  class PollingBackend extends bullmq.PostgresQueueBackend {
    override waitForJob(seconds: number) {
      return sleep(Math.min(seconds * 1000, POLL_MS), null);
    }
  }

  const Backend = postgres.isBehindPooler ? PollingBackend : bullmq.PostgresQueueBackend;
  return (name, options) => new Backend(new Connection(poolFor(postgres)), name, options);
}

function poolFor(postgres: Postgres): PgPool {
  const { connect, end } = postgres.openPool(SCHEMA, CONNECTIONS);
  const pool: PgPool = {
    connect,
    end,
    // The pool deals with its own broken connections.
    on: () => pool,
    removeAllListeners: () => pool,
    async query(text, values) {
      try {
        const client = await connect();
        return await client.query(text, values as unknown[]).finally(() => client.release());
      } catch (error) {
        // A worker asks again at once after most errors.
        await sleep(POLL_MS);
        throw error;
      }
    },
  };
  return pool;
}
