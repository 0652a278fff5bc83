import { EventEmitter, setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Logger, runMigrations, runTaskList, type TaskList, type WorkerEvents, type WorkerPool } from "graphile-worker";
import pg from "pg";
import { log } from "@/crawler/log";
import type { Database } from "@/db/connect";
import { reclaimJobs, workerLease } from "@/db/job-queue";
import { withLease } from "@/db/leases";

const TICK_MS = 2_000;
const CLOSE_MS = 1_500;
/** Idle workers are woken one by one instead, which keeps a quiet queue from querying all the time. */
const POLL_MS = 3_600_000;

const logger = new Logger(() => (_level, message) => log.debug(message));

export interface Shift {
  /** A task that throws ends the shift. `worker` names the lease of the pool that runs it. */
  tasks: Record<string, (payload: unknown, worker: string) => Promise<void>>;
  concurrency: number;
  /** Queues whatever is due. Called at once, and then every two seconds. */
  tick(): Promise<void>;
  /** Called once every task has ended. */
  close(): Promise<void>;
}

export interface ShiftControl {
  /** Aborts when the shift is to end. */
  signal: AbortSignal;
  fail(error: unknown): void;
}

/**
 * Takes jobs until `stop` aborts, then waits for the running ones, which are told to end.
 * Rejects if the database fails. Whatever was left locked is then reclaimed like a dead worker's.
 */
export async function workShift(
  database: Database,
  stop: AbortSignal,
  begin: (control: ShiftControl) => Shift,
): Promise<void> {
  const failed = new AbortController();
  const signal = AbortSignal.any([stop, failed.signal]);
  setMaxListeners(0, signal);
  const control: ShiftControl = { signal, fail: (error) => failed.abort(error) };
  const shift = begin(control);
  const pgPool = openPool(database);
  try {
    await withLease(database, "queue-migration", () => runMigrations({ pgPool, logger }), { signal });
    await takeJobs(database, pgPool, shift, control);
  } catch (error) {
    failed.abort(error);
  } finally {
    await shift.close();
    await withinClosingTime(pgPool.end());
  }
  if (!stop.aborted) throw failed.signal.reason;
}

async function takeJobs(
  database: Database,
  pgPool: pg.Pool,
  shift: Shift,
  { signal, fail }: ShiftControl,
): Promise<void> {
  const running = new Set<Promise<void>>();
  const tasks: TaskList = {};
  for (const [name, task] of Object.entries(shift.tasks)) {
    tasks[name] = async (payload) => {
      if (signal.aborted) return;
      // Each job that is found wakes one more worker, until none finds any.
      workers.nudge(1);
      const run = task(payload, workerLease(workers.id)).catch(fail);
      running.add(run);
      await run;
      running.delete(run);
    };
  }

  let allowJobs = (): void => {};
  const jobsAllowed = new Promise<void>((resolve) => {
    allowJobs = resolve;
  });
  const events: WorkerEvents = new EventEmitter();
  // The query may have locked a job whose row never reached us.
  events.on("worker:getJob:error", ({ error }) => fail(error));
  const workers: WorkerPool = runTaskList(
    {
      concurrency: shift.concurrency,
      pollInterval: POLL_MS,
      logger,
      events,
      noHandleSignals: true,
      noPreparedStatements: true,
      // Awaited before each look for a job, so that none is locked before the pool has its lease.
      forbiddenFlags: () => jobsAllowed.then(() => null),
      // Unbatched, a job that ends while the database is away is an unhandled rejection.
      preset: { worker: { completeJobBatchDelay: 0, failJobBatchDelay: 0 } },
    },
    tasks,
    pgPool,
  );
  workers.promise.then(() => fail(new Error("The job queue stopped.")), fail);

  let stopping: Promise<void> | undefined;
  async function stopWorkers(): Promise<void> {
    const stopped = Promise.resolve(workers.gracefulShutdown()).catch(fail);
    allowJobs();
    await Promise.all(running);
    await withinClosingTime(stopped);
  }

  try {
    await withLease(database, workerLease(workers.id), async (lease) => {
      lease.signal.addEventListener("abort", () => fail(lease.signal.reason));
      allowJobs();
      await tickUntilAborted(database, shift, workers, signal).catch(fail);
      stopping = stopWorkers();
      await stopping;
    });
  } finally {
    await (stopping ?? stopWorkers());
  }
}

async function tickUntilAborted(
  database: Database,
  shift: Shift,
  workers: WorkerPool,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    if ((await reclaimJobs(database)) > 0) log.warn("Taking over the jobs of a worker that has gone.");
    await shift.tick();
    // The embedded engine passes no notifications between clients.
    workers.nudge(1);
    await sleep(TICK_MS, undefined, { signal });
  }
}

/** One connection listens, one queries. More would only skip each other's locked queues. */
function openPool(database: Database): pg.Pool {
  const ignore = (error: Error): void => log.debug({ error }, "A queue connection broke.");
  return new pg.Pool({ ...database.pgConfig, max: 2 })
    .on("error", ignore)
    .on("connect", (client) => client.on("error", ignore));
}

/** A database that is away must not hold up the end. */
async function withinClosingTime(closing: Promise<void>): Promise<void> {
  await Promise.race([closing, sleep(CLOSE_MS, undefined, { ref: false })]);
}
