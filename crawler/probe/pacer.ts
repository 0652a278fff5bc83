/**
 * Decides when a host may be sent a request. Every request goes through it, to redirect targets and metadata
 * hosts too, in this order:
 *
 *     acquire → (resolve and connect, unless a connection is idle) → turn → write → sent → answer → release
 *
 * Connecting comes before the turn, so requests that are spaced by `sent` arrive spaced. The time spent in
 * `acquire` and `turn` counts toward neither latency nor a time limit.
 */
export interface Pacer {
  /** Waits for room at the host, spelled as `describeEndpoint` spells it. Null means that the host has opted out. */
  acquire(host: string, request: SlotRequest): Promise<Slot | null>;
}

export interface SlotRequest {
  /** When it aborts, `acquire` and `turn` should reject. A clean-up has none. */
  signal?: AbortSignal;
  /** A probe's first request to this host, a later one, or a session's DELETE, which should go through on shutdown. */
  stage: "first" | "later" | "cleanup";
}

export interface Slot {
  /** The connection is ready. Resolves when the request may be written. Not called if connecting failed. */
  turn(): Promise<void>;
  /** The request has been handed to the socket. Not called if the connection broke first. */
  sent(): void;
  /** Called exactly once, whatever happened. A stream that stays open is released on its headers. */
  release(result: SlotResult): void;
}

export interface SlotResult {
  /** Null when no whole answer came: a failure, a time limit or an abort. */
  status: number | null;
  /** Since the request was written; 0 if it never was. */
  elapsedMs: number;
  /** What its Retry-After header asked for, uncapped. */
  retryAfterMs: number | null;
}

const FREE_SLOT: Slot = { turn: async () => {}, sent() {}, release() {} };

/** For a single probe, which sends one request at a time anyway. */
export const UNPACED: Pacer = { acquire: async () => FREE_SLOT };
