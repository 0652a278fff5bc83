import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { type Shift, type ShiftControl, workShift } from "@/crawler/jobs/queue";
import { type PlanOptions, planSweep } from "@/crawler/sweep/plan";
import { SHARD_COUNT } from "@/crawler/sweep/shards";
import { Sweeper, type SweepOptions } from "@/crawler/sweep/sweeper";
import type { Database } from "@/db/connect";
import { queueShards, SHARD_TASK } from "@/db/job-queue";
import { readSweepState } from "@/db/probes/sweep-state";
import { upkeep } from "@/db/upkeep";
import { addressPolicy } from "@/lib/probe/address-policy";
import type { UnfinishedSweep } from "@/lib/sweep-state";
import { UserError } from "@/lib/user-error";

const POLL_MS = 250;
/** Longer than an endpoint, its retry and the takeover of a dead worker together. */
const PATIENCE_MS = 300_000;

const SHARD_JOB = z.object({ shard: z.int() });

/** The sweep's part in a shift. Every shard can run at once, since the speed comes from breadth. */
export function probingShift(database: Database, options: SweepOptions, { signal, fail }: ShiftControl): Shift {
  const sweeper = new Sweeper(database, options, signal, fail);
  return {
    tasks: { [SHARD_TASK]: (payload, worker) => sweeper.sweepShard(SHARD_JOB.parse(payload).shard, worker) },
    concurrency: SHARD_COUNT,
    tick: () => queueShards(database),
    close: () => sweeper.close(),
  };
}

export interface ProbeOptions extends SweepOptions, PlanOptions {
  signal?: AbortSignal;
  onProgress?: (sweep: UnfinishedSweep) => void;
  /** How long it waits without any progress. */
  patienceMs?: number;
}

/** One sweep, through the same queues as a worker's, and beside any that run. Resolves when nothing is left due. */
export async function probeDue(database: Database, options: ProbeOptions): Promise<{ endpoints: number; due: number }> {
  // A mistyped range is refused before anything is made due.
  addressPolicy(options.allowAddresses ?? []);
  const plan = await planSweep(database, options);
  if (plan.due === 0) return plan;

  const over = new AbortController();
  const stop = AbortSignal.any([over.signal, ...(options.signal ? [options.signal] : [])]);
  const shift = workShift(database, stop, (control) => probingShift(database, options, control));
  try {
    await Promise.race([shift, followSweep(database, options, stop)]);
  } catch (error) {
    if (!options.signal?.aborted) throw error;
  } finally {
    over.abort();
    await shift.catch(() => {});
  }
  options.signal?.throwIfAborted();
  await upkeep(database);
  return plan;
}

async function followSweep(database: Database, options: ProbeOptions, signal: AbortSignal): Promise<void> {
  const { onProgress, patienceMs = PATIENCE_MS } = options;
  let last = { done: -1, at: 0 };
  for (;;) {
    const { unfinished } = await readSweepState(database.orm);
    if (!unfinished) return;
    onProgress?.(unfinished);
    if (unfinished.done !== last.done) last = { done: unfinished.done, at: performance.now() };
    if (performance.now() - last.at > patienceMs) {
      const cause = unfinished.pause ?? "The sweep is making no progress.";
      throw new UserError(`${cause} The endpoints that are left stay due: run probe again.`);
    }
    await sleep(POLL_MS, undefined, { signal });
  }
}
