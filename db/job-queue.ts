import { eq, type SQL, sql } from "drizzle-orm";
import type { Database } from "@/db/connect";
import { liveLeases } from "@/db/leases";
import { schedule } from "@/db/schema/jobs";
import { dueProbes } from "@/db/schema/probes";

export const SHARD_TASK = "probe-shard";
const WORKER_PREFIX = "worker:";
/** Our tasks do not throw, so only a crash uses up an attempt. This is the most that graphile-worker takes. */
const MAX_ATTEMPTS = 32_767;

/** A pool of workers holds this lease from before its first job until after its last. */
export function workerLease(poolId: string): string {
  return WORKER_PREFIX + poolId;
}

/** Frees the jobs of workers that have died, which graphile-worker by itself would do after four hours. */
export async function reclaimJobs(database: Database): Promise<number> {
  const { orm } = database;
  // In this order, a worker that starts in between cannot be taken for dead.
  const holders = await orm.execute<{ id: string }>(
    sql`select distinct locked_by as id from graphile_worker.jobs where locked_by is not null`,
  );
  const live = await liveLeases(database, WORKER_PREFIX);
  const dead = holders.filter(({ id }) => !live.includes(workerLease(id)));
  for (const { id } of dead) await orm.execute(sql`select graphile_worker.force_unlock_workers(array[${id}::text])`);
  return dead.length;
}

/** Gives each shard with work its one job, in its own named queue. The fullest goes first. */
export async function queueShards({ orm }: Database): Promise<void> {
  await orm.execute(sql`
    select graphile_worker.add_job(${SHARD_TASK}, json_build_object('shard', shard), queue_name => name,
      job_key => name, job_key_mode => 'unsafe_dedupe', max_attempts => ${MAX_ATTEMPTS}::int, priority => place::int)
    from (
      select shard, 'shard-' || shard as name, rank() over (order by count(*) desc) as place
      from ${dueProbes} group by shard
    ) due
    where not exists (select from graphile_worker.jobs where key = name)`);
}

/** `worker` is the name of a lease. */
export function isShardHeldByOther(shard: number, worker: string): SQL {
  return sql`exists (
    select from graphile_worker.jobs where key = 'shard-' || ${shard}::int and ${WORKER_PREFIX}::text || locked_by <> ${worker})`;
}

/** Enters a task in the schedule, unless it is there. */
export async function addToSchedule({ orm }: Database, task: string, firstInSeconds: number): Promise<void> {
  await orm
    .insert(schedule)
    .values({ task, dueAt: inSeconds(firstInSeconds) })
    .onConflictDoNothing();
}

export async function queueIfDue({ orm }: Database, task: string, queue: string): Promise<void> {
  await orm.execute(sql`
    select graphile_worker.add_job(task, queue_name => ${queue}::text,
      job_key => task, job_key_mode => 'unsafe_dedupe', max_attempts => ${MAX_ATTEMPTS}::int)
    from ${schedule}
    where task = ${task} and due_at <= now() and not exists (select from graphile_worker.jobs where key = task)`);
}

export async function setDue({ orm }: Database, task: string, seconds: number): Promise<void> {
  await orm
    .update(schedule)
    .set({ dueAt: inSeconds(seconds) })
    .where(eq(schedule.task, task));
}

export async function noteSuccess({ orm }: Database, task: string): Promise<void> {
  await orm.update(schedule).set({ failures: 0 }).where(eq(schedule.task, task));
}

/** The next try comes after `firstSeconds`, and twice as late each time, up to 32 times that. */
export async function noteFailure({ orm }: Database, task: string, firstSeconds: number): Promise<void> {
  const dueAt = inSeconds(sql`${firstSeconds}::int * 2 ^ least(${schedule.failures}, 5)`);
  await orm
    .update(schedule)
    .set({ dueAt, failures: sql`${schedule.failures} + 1` })
    .where(eq(schedule.task, task));
}

function inSeconds(seconds: number | SQL): SQL {
  return sql`now() + make_interval(secs => ${seconds})`;
}
