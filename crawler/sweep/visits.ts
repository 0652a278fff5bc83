import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { SlotRequest } from "@/crawler/probe/pacer";
import { type LeaveDomain, SPACING_MS } from "@/crawler/sweep/host-pacer";
import { shardOf } from "@/crawler/sweep/shards";
import type { Queryable } from "@/db/connect";
import { askToVisit, endVisit, grantVisit, readVisits, type Visit } from "@/db/probes/visits";

/** Between two looks at the table, while no request waits. */
const PAUSE_MS = 150;
/** How long a visit goes on although another worker wants the domain. */
const STAY_MS = 2_000;
/** Long enough for that worker to look, and ask first. */
const AWAY_MS = 600;
/** In the DNS. A server can send us to a longer one, which would not fit the table's index. */
const LONGEST_NAME = 253;

interface Use {
  shard: number;
  underWay: number;
  waiting: number;
  asksAt: number;
}

/**
 * Keeps each domain in the hands of one worker at a time, so that one pacer sees all its requests. That is the holder
 * of its shard. A worker that a redirect or a metadata URL leads there asks for a visit, and the holder makes way.
 */
export class Visits {
  readonly #orm: Queryable;
  readonly #signal: AbortSignal;
  readonly #fail: (error: unknown) => void;
  readonly #looks = new EventEmitter().setMaxListeners(0);
  /** A shard is ours once we know who is visiting there. */
  readonly #shards = new Map<number, { isOurs: boolean }>();
  readonly #uses = new Map<string, Use>();
  /** Our own granted visits, and until when each takes new requests if the domain is wanted. */
  readonly #stays = new Map<string, number>();
  #visits = new Map<string, Visit>();
  #worker = "";
  #holding = 0;
  #following: Promise<void> | undefined;

  /** A failure of the database goes to `fail`, which must abort the signal. */
  constructor(orm: Queryable, signal: AbortSignal, fail: (error: unknown) => void) {
    this.#orm = orm;
    this.#signal = signal;
    this.#fail = fail;
  }

  /** For the job that has locked the shard. `worker` is the name of its lease. */
  async holding(shard: number, worker: string, work: () => Promise<void>): Promise<void> {
    this.#worker = worker;
    this.#shards.set(shard, { isOurs: false });
    this.#holding++;
    this.#following ??= this.#follow().catch(this.#fail);
    try {
      await work();
    } finally {
      this.#shards.delete(shard);
      // Probes of our other shards may have been led here, and the next holder would not know.
      while (this.#isAtHomeIn(shard)) await sleep(PAUSE_MS);
      this.#holding--;
    }
  }

  /** Waits until the domain is in our hands, and gives the way out. Once we are stopping, a clean-up does not wait. */
  async enter(name: string, { stage }: SlotRequest): Promise<LeaveDomain> {
    const domain = name.slice(-LONGEST_NAME);
    const use = this.#uses.get(domain) ?? { shard: shardOf(domain), underWay: 0, waiting: 0, asksAt: 0 };
    this.#uses.set(domain, use);
    use.waiting++;
    while (!this.#isOpen(domain, use) && !this.#signal.aborted) {
      await once(this.#looks, "look", { signal: this.#signal }).catch(() => {});
    }
    use.waiting--;
    if (stage !== "cleanup") this.#signal.throwIfAborted();
    use.underWay++;
    const leave = (): void => {
      if (--use.underWay + use.waiting === 0) this.#uses.delete(domain);
    };
    return (keepMs) => (keepMs > 0 ? void this.#sleep(keepMs).then(leave, leave) : leave());
  }

  #isOpen(domain: string, { shard }: Use): boolean {
    const visit = this.#visits.get(domain);
    if (!visit) return this.#shards.get(shard)?.isOurs === true;
    const stayUntil = this.#stays.get(domain);
    return this.#isOwn(visit) && stayUntil !== undefined && (!visit.isWanted || performance.now() < stayUntil);
  }

  #isAtHomeIn(shard: number): boolean {
    return [...this.#uses].some(([domain, use]) => use.shard === shard && use.underWay > 0 && !this.#stays.has(domain));
  }

  async #follow(): Promise<void> {
    while (!this.#signal.aborted && (this.#holding > 0 || [...this.#visits.values()].some(this.#isOwn))) {
      await this.#endVisits();
      await this.#grant();
      await this.#ask();
      await this.#look();
      if (![...this.#uses.values()].some((use) => use.waiting > 0)) await this.#sleep(PAUSE_MS);
    }
    this.#following = undefined;
  }

  readonly #isOwn = (visit: Visit): boolean => visit.worker === this.#worker;

  async #endVisits(): Promise<void> {
    for (const domain of this.#stays.keys()) {
      const use = this.#uses.get(domain);
      if (use && (use.underWay > 0 || this.#isOpen(domain, use))) continue;
      if (use) use.asksAt = performance.now() + AWAY_MS;
      this.#stays.delete(domain);
      await endVisit(this.#orm, this.#worker, domain);
    }
  }

  async #grant(): Promise<void> {
    for (const visit of this.#visits.values()) {
      const hasMadeWay = this.#shards.has(visit.shard) && !this.#uses.get(visit.domain)?.underWay;
      if (!visit.isGranted && (hasMadeWay || this.#isOwn(visit))) await grantVisit(this.#orm, this.#worker, visit);
    }
  }

  async #ask(): Promise<void> {
    for (const [domain, use] of [...this.#uses]) {
      const visit = this.#visits.get(domain);
      const isInHand = visit ? this.#isOwn(visit) : this.#shards.has(use.shard);
      if (use.waiting === 0 || isInHand || performance.now() < use.asksAt) continue;
      await askToVisit(this.#orm, this.#worker, domain, use.shard);
    }
  }

  async #look(): Promise<void> {
    const shards = [...this.#shards.values()];
    const visits = await readVisits(this.#orm);
    // Whoever had a domain before us may have sent a request a moment ago.
    await this.#sleep(SPACING_MS);
    for (const shard of shards) shard.isOurs = true;
    this.#visits = new Map(visits.map((visit) => [visit.domain, visit]));
    for (const { domain, isGranted } of visits.filter(this.#isOwn)) {
      if (isGranted && !this.#stays.has(domain)) this.#stays.set(domain, performance.now() + STAY_MS);
    }
    this.#looks.emit("look");
  }

  #sleep(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.#signal });
  }
}
