import { randomUUID } from "node:crypto";
import { FIRST_RETRY_MS, LEASE_MS } from "../../core/run/lease.ts";
import { cannotOpen } from "../database/connect.ts";
import type { Postgres } from "../database/postgres.ts";
import { batched } from "./batched.ts";
import { openBackend } from "./bullmq-backend.ts";
import { type Job, type Jobs, type JobsOptions, MAX_ATTEMPTS, nextTime } from "./jobs.ts";

/**
 * A task travels as JSON text, since `jsonb` refuses a NUL or half an emoji and an alert may hold either.
 * A tick only queues its job, whose key then keeps it from overlapping the last one.
 */
type Payload<Task> = { task: string; id: string } | { tick: Job<Task> };

/** A tick that lies further than this beyond the next one was set while the clock ran ahead. */
const CLOCK_SLACK_MS = 5000;

const RETRIES = {
  attempts: MAX_ATTEMPTS,
  backoff: { type: "exponential", delay: FIRST_RETRY_MS },
  removeOnComplete: true,
  removeOnFail: 100,
};

/** Jobs in BullMQ, on the store's own PostgreSQL database. Each pool is a queue. */
export async function bullJobs<Task>(postgres: Postgres, options: JobsOptions): Promise<Jobs<Task>> {
  const { onError, leaseMs = LEASE_MS } = options;
  const backend = await openBackend(postgres).catch((error) => {
    throw cannotOpen("The queue in PostgreSQL", error);
  });
  const { Queue, Worker } = await import("bullmq");
  // BullMQ insists on this option, though the backend brings its own connections.
  const connection = {};
  const openQueue = (pool: string) => new Queue(pool, { connection }, backend).on("error", onError);
  const queues = new Map<string, ReturnType<typeof openQueue>>();
  const workers: { close(): Promise<void> }[] = [];

  function queueOf(pool: string) {
    const queue = queues.get(pool) ?? openQueue(pool);
    queues.set(pool, queue);
    return queue;
  }

  const { add: enqueue } = batched<Job<Task>>(async (batch) => {
    for (const pool of new Set(batch.map((job) => job.pool))) {
      const entries = batch.flatMap(({ key, task, ...job }) => {
        const data: Payload<Task> = { task: JSON.stringify(task), id: randomUUID() };
        return job.pool === pool ? [{ name: "job", data, opts: { ...RETRIES, deduplication: { id: key } } }] : [];
      });
      await queueOf(pool).addBulk(entries);
    }
  });

  return {
    enqueue,
    async schedule({ cron, timezone, ...tick }) {
      const queue = queueOf(tick.pool);
      const known = await queue.getJobScheduler(tick.key);
      const isAhead = (known?.next ?? 0) > nextTime({ cron, timezone }) + CLOCK_SLACK_MS;
      // Replacing an unchanged schedule would drop a tick that was missed while every process was down.
      if (known?.pattern === cron && (known.tz ?? undefined) === timezone && !isAhead) return;
      const template = { data: { tick }, opts: RETRIES };
      // Of two processes that add one schedule at the same moment, one is refused.
      await queue.upsertJobScheduler(tick.key, { pattern: cron, tz: timezone }, template).catch(async (error) => {
        if ((await queue.getJobScheduler(tick.key))?.pattern !== cron) throw error;
      });
    },
    async unschedule({ pool, key }) {
      await queueOf(pool).removeJobScheduler(key);
    },
    work(pools, concurrency, handler) {
      const handle = ({ data, attemptsMade }: { data: Payload<Task>; attemptsMade: number }) =>
        "tick" in data
          ? enqueue([data.tick])
          : handler(JSON.parse(data.task), { id: data.id, isLast: attemptsMade + 1 >= MAX_ATTEMPTS });
      const settings = {
        connection,
        concurrency,
        lockDuration: leaseMs,
        stalledInterval: leaseMs / 2,
        maxStalledCount: MAX_ATTEMPTS,
        runRetryDelay: FIRST_RETRY_MS,
      };
      for (const pool of pools) {
        const worker = new Worker(pool, handle, settings, backend);
        workers.push(worker.on("error", onError).on("failed", (_, error) => onError(error)));
      }
    },
    async depth(pools) {
      const counts = await Promise.all(pools.map((pool) => queueOf(pool).getJobCountByTypes("waiting", "active")));
      return counts.reduce((sum, count) => sum + count, 0);
    },
    async close() {
      await Promise.all(workers.map((worker) => worker.close()));
      await Promise.all([...queues.values()].map((queue) => queue.close()));
    },
  };
}
