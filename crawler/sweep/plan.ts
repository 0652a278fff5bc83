import { hash } from "node:crypto";
import { shardOf } from "@/crawler/sweep/shards";
import type { Database } from "@/db/connect";
import { readOptOutNames } from "@/db/probes/opt-outs";
import { type PresentEndpoint, readPresentEndpoints } from "@/db/probes/present-endpoints";
import { changeWorkList, type DueRow, readListed } from "@/db/probes/work-list";
import { refreshStatistics } from "@/db/upkeep";
import { HOUR, now } from "@/lib/instant";
import { coversEndpoint } from "@/lib/opt-out";
import { METHOD_VERSION } from "@/lib/verdict";

/** An hour short of a day, so that a daily run finds all of yesterday's sweep due. */
const DUE_AFTER = 23 * HOUR;
const URGENCY = { new: 2, slow: 1, usual: 0 };

export interface PlanOptions {
  all?: boolean;
  allowAddresses?: readonly string[];
}

/** Puts what is due on the work list, and takes off it what the registry no longer declares. */
export async function planSweep(
  database: Database,
  { all, allowAddresses = [] }: PlanOptions,
): Promise<{ endpoints: number; due: number }> {
  const optOuts = await readOptOutNames(database.orm);
  const rules = hash("sha256", JSON.stringify([[...optOuts], allowAddresses.toSorted()]));
  const listed = await readListed(database.orm);
  const present = await readPresentEndpoints(database.orm);
  const dueBefore = now() - DUE_AFTER;

  function isDue(endpoint: PresentEndpoint): boolean {
    const { last } = endpoint;
    if (all || !last || last.probedAt <= dueBefore || last.methodVersion < METHOD_VERSION) return true;
    return last.outcome === "skipped" ? rules !== listed.rules : coversEndpoint(optOuts, endpoint);
  }

  const presentIds = new Set(present.map(({ id }) => id));
  const add = present.filter((endpoint) => !endpoint.isListed && isDue(endpoint)).map(toDueRow);
  const remove = listed.ids.filter((id) => !presentIds.has(id));
  if (add.length > 0 || remove.length > 0 || rules !== listed.rules)
    await changeWorkList(database, { add, remove, rules });
  if (add.length > 0) await refreshStatistics(database);
  return { endpoints: present.length, due: listed.ids.length + add.length - remove.length };
}

function toDueRow({ id, domain, declaredTransports, owners, last }: PresentEndpoint): DueRow {
  // A timeout and its retry take over half a minute, which is best not left for the end.
  const urgency = last ? (last.outcome === "timeout" ? URGENCY.slow : URGENCY.usual) : URGENCY.new;
  return { endpointId: id, shard: shardOf(domain), urgency, declaredTransports, owners };
}
