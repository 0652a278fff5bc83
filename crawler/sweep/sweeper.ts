import { setTimeout as sleep } from "node:timers/promises";
import { log } from "@/crawler/log";
import { createProber, type Prober, type ProberOptions } from "@/crawler/probe/prober";
import { Admission, type Candidate, prioritize } from "@/crawler/sweep/admission";
import { betterOf, unlessUnroutable } from "@/crawler/sweep/final-result";
import { HostPacer, LONGEST_WAIT_MS } from "@/crawler/sweep/host-pacer";
import { checkResolver, checkRoute } from "@/crawler/sweep/network-check";
import { optedOutResult } from "@/crawler/sweep/opted-out";
import { OutageWatch } from "@/crawler/sweep/outage-watch";
import { Recorder } from "@/crawler/sweep/recorder";
import { Visits } from "@/crawler/sweep/visits";
import { Witnesses } from "@/crawler/sweep/witnesses";
import type { Database } from "@/db/connect";
import { readOptOutNames } from "@/db/probes/opt-outs";
import type { Target } from "@/db/probes/present-endpoints";
import { recordProbes } from "@/db/probes/record";
import { setSweepPause } from "@/db/probes/sweep-state";
import { changeWorkList, countShard, readShard } from "@/db/probes/work-list";
import { type Instant, now } from "@/lib/instant";
import { coversEndpoint, coversHost } from "@/lib/opt-out";
import type { ProbeResult } from "@/lib/probe/result";

const RETRY_MS = 5_000;
/** How soon a running shard notices new endpoints and new opt-outs. */
const REFRESH_MS = 5_000;
/** graphile-worker takes a job of four hours for dead, so a shard hands its rest to the next job well before. */
const JOB_MS = 3_600_000;

export interface SweepOptions extends Omit<ProberOptions, "pacer" | "thorough"> {
  /** The wait before a second try, where the endpoint asks for none. */
  retryMs?: number;
}

interface Finding {
  target: Target;
  at: Instant;
  result: ProbeResult;
}

interface Attempt {
  result: ProbeResult;
  /** By `performance.now()`. */
  startedAt: number;
}

/** Probes the shards that this process holds, all through one pacer and one pool of connections. */
export class Sweeper {
  readonly #admission = new Admission();
  readonly #pacer = new HostPacer({
    hasOptedOut: (host) => coversHost(this.#optOuts, host),
    awaitDomain: (domain, request) => this.#visits.enter(domain, request),
    onLimit: (host, limit) => this.#admission.setLimit(host, limit),
  });
  readonly #database: Database;
  readonly #signal: AbortSignal;
  readonly #fail: (error: unknown) => void;
  readonly #retryMs: number;
  readonly #visits: Visits;
  readonly #prober: Prober;
  readonly #recorder: Recorder<Finding>;
  readonly #witnesses: Witnesses;
  readonly #watch: OutageWatch;
  #optOuts = new Set<string>();
  #pause: string | null = null;
  #runningShards = 0;

  /**
   * When `signal` aborts, open sessions are deleted, finished probes are recorded, and the rest stay due.
   * A failure goes to `fail` at once, which must abort the signal: a job may not end, and free its hosts for another
   * worker, while its probes are under way.
   */
  constructor(database: Database, options: SweepOptions, signal: AbortSignal, fail: (error: unknown) => void) {
    this.#database = database;
    this.#signal = signal;
    this.#fail = fail;
    this.#visits = new Visits(database.orm, signal, fail);
    this.#retryMs = options.retryMs ?? RETRY_MS;
    this.#prober = createProber({ ...options, pacer: this.#pacer });
    this.#recorder = new Recorder((batch) => this.#save(batch), signal);
    this.#witnesses = new Witnesses(database, (target) => coversEndpoint(this.#optOuts, target));
    this.#watch = new OutageWatch(
      {
        check: async (suspect) =>
          (suspect === "route" ? checkRoute : checkResolver)(
            await this.#witnesses.choose(),
            this.#prober.reach,
            signal,
          ),
        lastAnsweredAt: () => this.#pacer.lastAnsweredAt,
        onOutOfSockets: () => this.#admission.narrow(),
        onPause: (reason) => this.#announcePause(reason),
      },
      signal,
    );
  }

  /** Probes what is due in the shard until nothing is. */
  sweepShard(shard: number, worker: string): Promise<void> {
    return this.#visits.holding(shard, worker, () => this.#sweep(shard));
  }

  async #sweep(shard: number): Promise<void> {
    const fail = this.#fail;
    const endAt = performance.now() + JOB_MS;
    const active = new Set<string>();
    let wake = (): void => {};
    if (this.#runningShards++ === 0) await this.#prepare().catch(fail);

    const takeOnDue = async (): Promise<void> => {
      const { orm } = this.#database;
      // Reading every shard again at each look would keep the embedded engine from all else, heartbeats included.
      const hasNew = (await countShard(orm, shard)) > active.size;
      const due = hasNew ? await readShard(orm, shard, [...active]) : [];
      this.#optOuts = await readOptOutNames(orm);
      for (const target of prioritize(due)) {
        active.add(target.id);
        void this.#settle(target, endAt)
          .catch(fail)
          .then(() => active.delete(target.id) && active.size === 0 && wake());
      }
    };

    for (;;) {
      if (!this.#signal.aborted && performance.now() < endAt) await takeOnDue().catch(fail);
      if (active.size === 0) break;
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, REFRESH_MS);
        wake = () => resolve(clearTimeout(timer));
      });
    }
    this.#runningShards--;
  }

  async close(): Promise<void> {
    await this.#prober.close();
    this.#pacer.close();
    this.#admission.close();
  }

  /** Drops what an earlier sweep left, such as the pause of a worker that was killed. */
  async #prepare(): Promise<void> {
    this.#admission.widen();
    this.#witnesses.forget();
    await setSweepPause(this.#database.orm, this.#pause);
  }

  async #settle(target: Target & Candidate, endAt: number): Promise<void> {
    let result = await this.#probeFairly(target, endAt);
    if (!result) return;
    if (result.transient || result.localFault) {
      const waitMs = Math.min(result.retryAfterMs ?? this.#retryMs, LONGEST_WAIT_MS);
      await sleep(waitMs, undefined, { signal: this.#signal });
      result = betterOf(result, await this.#probeFairly({ ...target, isSecondTry: true }, Number.POSITIVE_INFINITY));
    }
    await this.#recorder.record({ target, at: now(), result: unlessUnroutable(result) });
  }

  /** Whoever has opted out since the probe began stays skipped. */
  async #save(findings: Finding[]): Promise<void> {
    this.#optOuts = await readOptOutNames(this.#database.orm);
    const batch = findings.map(async ({ target, at, result }) => ({
      endpointId: target.id,
      at,
      result: coversEndpoint(this.#optOuts, target) ? await optedOutResult(target) : result,
    }));
    await recordProbes(this.#database, await Promise.all(batch));
  }

  /** A result that no outage of ours has touched, or null if there is none to be had, as after `endAt`. */
  async #probeFairly(target: Target & Candidate, endAt: number): Promise<ProbeResult | null> {
    for (;;) {
      const attempt = await this.#admission.run(target, () => this.#attempt(target, endAt));
      if (!attempt) return null;
      if (attempt.result.latencyMs !== null) this.#witnesses.noteAnswered(target);
      if (await this.#watch.vouchesFor(attempt.result, attempt.startedAt)) return attempt.result;
    }
  }

  async #attempt(target: Target, endAt: number): Promise<Attempt | null> {
    await this.#recorder.whenRoom();
    await this.#watch.whenUp();
    this.#signal.throwIfAborted();
    const startedAt = performance.now();
    if (startedAt > endAt) return null;
    if (coversEndpoint(this.#optOuts, target)) return { result: await optedOutResult(target), startedAt };
    try {
      return { result: await this.#prober.probe(target.url, target.declaredTransports, this.#signal), startedAt };
    } catch (error) {
      this.#signal.throwIfAborted();
      // One endpoint that trips a fault of ours must not stop the sweep, or have it start over and over.
      log.error({ error, host: target.host }, "A probe failed on our side. No verdict.");
      await changeWorkList(this.#database, { remove: [target.id] });
      return null;
    }
  }

  /** It is written at each check, since another worker that resumes clears it. */
  async #announcePause(reason: string | null): Promise<void> {
    if (reason === null) log.info("The sweep goes on.");
    else if (reason !== this.#pause) log.warn(`The sweep is paused. ${reason}`);
    this.#pause = reason;
    await setSweepPause(this.#database.orm, reason);
  }
}
