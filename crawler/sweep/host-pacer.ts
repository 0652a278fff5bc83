import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import type { Pacer, Slot, SlotRequest, SlotResult } from "@/crawler/probe/pacer";
import { domainOf } from "@/lib/endpoint";

export const HOST_LIMIT = 4;
export const DOMAIN_LIMIT = 32;
/** We promise 100 ms. The rest allows for two requests that travel at different speeds. */
export const SPACING_MS = 102;
const TIMELY_MS = 5_000;
export const LONGEST_WAIT_MS = 60_000;
/** A host that answers 429 even after this many waits would do so for ever, and its sweep has to end. */
const MOST_HOLDS = 2;
const FORGET_MS = 2_000;
/** Finishing what was begun keeps sessions short. */
const PRIORITY = { first: 0, later: 1, cleanup: 2 } as const satisfies Record<SlotRequest["stage"], number>;

interface Host {
  name: string;
  slots: PQueue;
  /** Held from a request's turn until it is written, so that each is spaced from the one really before it. */
  turns: PQueue;
  lastSentAt: number;
  lastReleasedAt: number;
  /** The end of the wait that a 429 asked for. */
  heldUntil: number;
  /** Since its last good answer. */
  holds: number;
}

/** No other process gets the domain for `keepMs` more. */
export type LeaveDomain = (keepMs: number) => void;

interface Surroundings {
  hasOptedOut(host: string): boolean;
  /** Waits until no other process is sending requests to the domain, and gives the way out. */
  awaitDomain(domain: string, request: SlotRequest): Promise<LeaveDomain>;
  /** Hears, after each request, how many at once its host has earned. */
  onLimit(host: string, limit: number): void;
}

/** Holds every request of this process to its host's and its domain's limits. */
export class HostPacer implements Pacer {
  /** When the latest request that drew an answer was sent, by `performance.now()`. The network was up then. */
  lastAnsweredAt = Number.NEGATIVE_INFINITY;
  readonly #hosts = new Map<string, Host>();
  readonly #domains = new Map<string, PQueue>();
  readonly #forgetting = setInterval(() => this.#forgetIdle(), FORGET_MS).unref();
  readonly #surroundings: Surroundings;

  constructor(surroundings: Surroundings) {
    this.#surroundings = surroundings;
  }

  async acquire(name: string, request: SlotRequest): Promise<Slot | null> {
    // Even a host that has just opted out is better off with its session closed.
    const isBarred = (): boolean => request.stage !== "cleanup" && this.#surroundings.hasOptedOut(name);
    if (isBarred()) return null;
    const host = this.#hosts.get(name) ?? newHost(name);
    this.#hosts.set(name, host);
    const leaveHost = await enterHost(host, request);
    try {
      const leaveDomain = await this.#enterDomain(domainOf(name), request);
      // The wait for a place can be a minute long.
      if (!isBarred()) return this.#slot(host, request, leaveHost, leaveDomain);
      leaveDomain(0);
      leaveHost();
      return null;
    } catch (error) {
      leaveHost();
      throw error;
    }
  }

  close(): void {
    clearInterval(this.#forgetting);
  }

  /** Other workers are waited for last, so that one who asks for the domain waits only for requests under way. */
  async #enterDomain(name: string, request: SlotRequest): Promise<LeaveDomain> {
    const domain = this.#domains.get(name) ?? new PQueue({ concurrency: DOMAIN_LIMIT });
    this.#domains.set(name, domain);
    const leaveQueue = await enter(domain, request);
    try {
      const leaveDomain = await this.#surroundings.awaitDomain(name, request);
      return (keepMs) => {
        leaveDomain(keepMs);
        leaveQueue();
      };
    } catch (error) {
      leaveQueue();
      throw error;
    }
  }

  #slot(host: Host, request: SlotRequest, leaveHost: () => void, leaveDomain: LeaveDomain): Slot {
    let endTurn: (() => void) | undefined;
    let sentAt: number | undefined;
    let isReleased = false;
    return {
      async turn(): Promise<void> {
        endTurn = await enter(host.turns, request);
        if (isReleased) return endTurn();
        // A timer can fire a little early.
        for (let wait = waitOf(host); wait > 0; wait = waitOf(host)) await sleep(Math.ceil(wait));
        request.signal?.throwIfAborted();
      },
      sent(): void {
        sentAt = performance.now();
        host.lastSentAt = sentAt;
        // The bytes leave just after this call, and on a busy machine that can be much later.
        setImmediate(() => {
          host.lastSentAt = performance.now();
          endTurn?.();
        });
      },
      release: (result: SlotResult): void => {
        isReleased = true;
        endTurn?.();
        host.lastReleasedAt = performance.now();
        noteHold(host, result);
        // Another worker would not know of the hold.
        leaveDomain(host.heldUntil - performance.now());
        host.slots.concurrency = copes(result) ? Math.min(host.slots.concurrency + 1, HOST_LIMIT) : 1;
        this.#surroundings.onLimit(host.name, host.slots.concurrency);
        if (sentAt === undefined) {
          // Attempts to connect are spaced too, or a host that refuses them would be hammered.
          setTimeout(leaveHost, SPACING_MS);
          return;
        }
        if (result.status !== null) this.lastAnsweredAt = Math.max(this.lastAnsweredAt, sentAt);
        leaveHost();
      },
    };
  }

  #forgetIdle(): void {
    const before = performance.now() - FORGET_MS;
    for (const [name, host] of this.#hosts) {
      if (isIdle(host.slots) && Math.max(host.lastReleasedAt, host.heldUntil) < before) this.#hosts.delete(name);
    }
    for (const [name, domain] of this.#domains) if (isIdle(domain)) this.#domains.delete(name);
  }
}

function newHost(name: string): Host {
  const never = Number.NEGATIVE_INFINITY;
  const [slots, turns] = [new PQueue({ concurrency: 1 }), new PQueue({ concurrency: 1 })];
  return { name, slots, turns, lastSentAt: never, lastReleasedAt: never, heldUntil: never, holds: 0 };
}

function noteHold(host: Host, result: SlotResult): void {
  const now = performance.now();
  if (copes(result)) host.holds = 0;
  if (result.status !== 429 || !result.retryAfterMs || host.heldUntil > now || host.holds >= MOST_HOLDS) return;
  host.holds++;
  host.heldUntil = now + Math.min(result.retryAfterMs, LONGEST_WAIT_MS);
}

/** A hold is waited out without a place, so that a clean-up, which cannot wait on shutdown, can pass. */
async function enterHost(host: Host, request: SlotRequest): Promise<() => void> {
  for (;;) {
    const leave = await enter(host.slots, request);
    const waitMs = host.heldUntil - performance.now();
    if (waitMs <= 0 || request.stage === "cleanup") return leave;
    leave();
    await sleep(Math.ceil(waitMs), undefined, { signal: request.signal });
  }
}

function waitOf(host: Host): number {
  return host.lastSentAt + SPACING_MS - performance.now();
}

function copes({ status, elapsedMs }: SlotResult): boolean {
  return status !== null && status !== 429 && status < 500 && elapsedMs <= TIMELY_MS;
}

function isIdle(queue: PQueue): boolean {
  return queue.pending === 0 && queue.size === 0;
}

/** Waits for a place, and gives the way out. The queue is not handed the signal, as it would free a place in use. */
function enter(queue: PQueue, { stage, signal }: SlotRequest): Promise<() => void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const giveUp = (): void => reject(signal?.reason);
    signal?.addEventListener("abort", giveUp, { once: true });
    const stay = async (): Promise<void> => {
      signal?.removeEventListener("abort", giveUp);
      if (!signal?.aborted) await new Promise<void>((leave) => resolve(leave));
    };
    void queue.add(stay, { priority: PRIORITY[stage] });
  });
}
