import { performance } from "node:perf_hooks";
import PQueue from "p-queue";
import { DOMAIN_LIMIT, HOST_LIMIT } from "@/crawler/sweep/host-pacer";

/** Endpoints under way in one process. */
const BREADTH = { least: 48, most: 256, step: 16 };
const ADJUST_MS = 100;
/** Beyond this share of its time, our event loop would add its own delay to the latencies that we report. */
const BUSY = 0.9;
/** A probe spends part of its time elsewhere, so keeping a host's slots full takes more probes than slots. */
const PROBES_PER_SLOT = 1.5;

export interface Candidate {
  host: string | null;
  domain: string | null;
  /** Higher goes first. */
  priority: number;
  /** It goes before its host's other endpoints. Left for the end, failures in a row would hold the host at one. */
  isSecondTry?: boolean;
}

/**
 * Decides which endpoint is begun next. One that would only wait for its host or its domain is not begun,
 * and leaves its place to another host.
 */
export class Admission {
  readonly #all = new PQueue({ concurrency: BREADTH.least });
  readonly #hosts = new Map<string, PQueue>();
  readonly #domains = new Map<string, PQueue>();
  readonly #adjusting = setInterval(() => this.#adjust(), ADJUST_MS).unref();
  #lastUse = performance.eventLoopUtilization();
  #most = BREADTH.most;

  run<Result>({ host, domain, priority, isSecondTry }: Candidate, work: () => Promise<Result>): Promise<Result> {
    const begin = (): Promise<Result> => this.#all.add(work, { priority });
    if (host === null || domain === null) return begin();
    const beginInDomain = (): Promise<Result> =>
      laneOf(this.#domains, domain, DOMAIN_LIMIT * PROBES_PER_SLOT).add(begin, { priority });
    return laneOf(this.#hosts, host, 1).add(beginInDomain, { priority: isSecondTry ? Number.MAX_VALUE : priority });
  }

  /** Follows the number of requests at once that the pacer allows the host. */
  setLimit(host: string, limit: number): void {
    const lane = this.#hosts.get(host);
    if (lane) lane.concurrency = Math.floor(limit * PROBES_PER_SLOT);
  }

  /** For a process that has run out of sockets. */
  narrow(): void {
    this.#most = Math.ceil(this.#all.concurrency / 2);
    this.#all.concurrency = this.#most;
  }

  widen(): void {
    this.#most = BREADTH.most;
  }

  close(): void {
    clearInterval(this.#adjusting);
  }

  #adjust(): void {
    const isBusy = performance.eventLoopUtilization(this.#lastUse).utilization > BUSY;
    this.#lastUse = performance.eventLoopUtilization();
    const wanted = this.#all.pending + (isBusy ? -BREADTH.step / 2 : BREADTH.step);
    this.#all.concurrency = Math.min(Math.max(wanted, BREADTH.least), this.#most);
  }
}

/** Urgency comes first, and then whoever has the longest way to go, since the sweep ends when that one does. */
export function prioritize<Item extends { host: string | null; domain: string | null; urgency: number }>(
  items: readonly Item[],
): (Item & Candidate)[] {
  const hosts = countBy(items.map((item) => item.host));
  const domains = countBy(items.map((item) => item.domain));
  return items
    .map((item) => {
      const rounds = Math.max((hosts.get(item.host) ?? 0) / HOST_LIMIT, (domains.get(item.domain) ?? 0) / DOMAIN_LIMIT);
      return { ...item, priority: item.urgency + rounds / (rounds + 1) };
    })
    .sort((a, b) => b.priority - a.priority);
}

function countBy(names: (string | null)[]): Map<string | null, number> {
  const counts = new Map<string | null, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}

function laneOf(lanes: Map<string, PQueue>, name: string, concurrency: number): PQueue {
  const existing = lanes.get(name);
  if (existing) return existing;
  const lane = new PQueue({ concurrency });
  lane.once("idle", () => lanes.delete(name));
  lanes.set(name, lane);
  return lane;
}
