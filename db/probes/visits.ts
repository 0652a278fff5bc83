import { and, eq, not } from "drizzle-orm";
import type { Queryable } from "@/db/connect";
import { isShardHeldByOther } from "@/db/job-queue";
import { visits } from "@/db/schema/jobs";

export type Visit = typeof visits.$inferSelect;

export function readVisits(orm: Queryable): Promise<Visit[]> {
  return orm.select().from(visits);
}

/** Where another worker was first, that one is told that its domain is wanted. */
export async function askToVisit(orm: Queryable, worker: string, domain: string, shard: number): Promise<void> {
  await orm
    .insert(visits)
    .values({ domain, shard, worker })
    .onConflictDoUpdate({ target: visits.domain, set: { isWanted: true } });
}

/**
 * Has no effect while another than `worker` holds the shard. A visit is committed before this looks for a holder,
 * and a holder reads the visits after taking its shard, so one of the two always sees the other.
 */
export async function grantVisit(orm: Queryable, worker: string, { domain, shard }: Visit): Promise<void> {
  await orm
    .update(visits)
    .set({ isGranted: true })
    .where(and(eq(visits.domain, domain), not(isShardHeldByOther(shard, worker))));
}

export async function endVisit(orm: Queryable, worker: string, domain: string): Promise<void> {
  await orm.delete(visits).where(and(eq(visits.domain, domain), eq(visits.worker, worker)));
}
