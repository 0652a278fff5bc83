import { hash } from "node:crypto";

export const SHARD_COUNT = 32;

/** A whole domain falls in one shard, which one worker runs at a time. */
export function shardOf(domain: string | null): number {
  return hash("sha256", domain ?? "", "buffer").readUInt32BE() % SHARD_COUNT;
}
