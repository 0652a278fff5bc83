import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { domainOf } from "@/lib/endpoint";

// The published limits, spelled out here so that a change in the product cannot move them.
const LIMITS = { host: 4, domain: 32, spacingMs: 100 };

interface OpenRequest {
  hasLeft: boolean;
}

export interface Load {
  requests: number;
  open: Set<OpenRequest>;
  mostAtOnce: number;
}

export interface HostLoad extends Load {
  hasAnsweredWell: boolean;
  /** The earliest that its last request can have arrived. */
  lastArrivalAt: number;
  /** The time that each of its answers took, in order of arrival. */
  answerMs: number[];
}

/** The time that these answers need under a host's limits, for a client that never waits for anything else. */
export function leastTimeMs(answerMs: number[]): number {
  const freeAt = Array(LIMITS.host).fill(0);
  let sentAt = -LIMITS.spacingMs;
  for (const ms of answerMs) {
    sentAt = Math.max(sentAt + LIMITS.spacingMs, Math.min(...freeAt));
    freeAt[freeAt.indexOf(Math.min(...freeAt))] = sentAt + ms;
  }
  return Math.max(...freeAt);
}

/**
 * What each host and domain was made to bear. A request counts from its arrival until its headers are sent, or its
 * client hangs up. We see either only when our event loop next polls, which may be long after, and in any order.
 * The meter allows for just that much, so that a loaded machine raises no false alarm.
 */
export class LoadMeter {
  readonly hosts = new Map<string, HostLoad>();
  readonly domains = new Map<string, Load>();
  /** Each time that a limit was broken, as a sentence. */
  readonly breaches: string[] = [];
  /** Two times with a poll between. What we see now came after the first, or that poll would have shown it. */
  #ticks = [performance.now(), performance.now()];
  #isClosed = false;

  constructor() {
    void this.#tick();
  }

  /** Call the result once, with the answer's status, or with none if the client left. */
  begin(name: string): (status?: number) => void {
    const host = this.hosts.get(name) ?? {
      ...noLoad(),
      hasAnsweredWell: false,
      lastArrivalAt: -Infinity,
      answerMs: [],
    };
    const domain = this.domains.get(domainOf(name)) ?? noLoad();
    this.hosts.set(name, host);
    this.domains.set(domainOf(name), domain);
    const request = { hasLeft: false };
    void this.#count(request, name, host, host.hasAnsweredWell ? LIMITS.host : 1);
    void this.#count(request, domainOf(name), domain, LIMITS.domain);

    const arrivedAt = performance.now();
    const spacingMs = arrivedAt - host.lastArrivalAt;
    host.lastArrivalAt = this.#ticks[0];
    if (spacingMs < LIMITS.spacingMs) this.breaches.push(`${name} got requests ${Math.ceil(spacingMs)} ms apart`);
    const place = host.answerMs.push(0) - 1;
    return (status) => {
      host.answerMs[place] = performance.now() - arrivedAt;
      request.hasLeft = !status;
      host.open.delete(request);
      domain.open.delete(request);
      if (status && status !== 429 && status < 500) host.hasAnsweredWell = true;
    };
  }

  close() {
    this.#isClosed = true;
  }

  async #count(request: OpenRequest, name: string, load: Load, limit: number) {
    const earlier = [...load.open];
    load.open.add(request);
    load.requests++;
    // A hang-up from before this request shows by the end of the next poll.
    await setImmediate();
    await setImmediate();
    const atOnce = 1 + earlier.filter(({ hasLeft }) => !hasLeft).length;
    load.mostAtOnce = Math.max(load.mostAtOnce, atOnce);
    if (atOnce > limit) this.breaches.push(`${name} got ${atOnce} at once`);
  }

  async #tick() {
    while (!this.#isClosed) {
      await sleep(1, undefined, { ref: false });
      // A timer alone would not do: Node 20 can run one twice between two polls.
      await setImmediate();
      this.#ticks = [this.#ticks[1], performance.now()];
    }
  }
}

function noLoad(): Load {
  return { requests: 0, open: new Set(), mostAtOnce: 0 };
}
