import { setTimeout as sleep } from "node:timers/promises";
import { hostOf } from "@/lib/endpoint";
import { webUrl } from "@/lib/probe/auth";
import { type Answer, type Exchange, type Purpose, REDACTED, type Step } from "@/lib/probe/evidence";
import { resourceMetadataIn, serverMetadataIn } from "@/lib/probe/messages";
import { judgeRedirect } from "@/lib/probe/redirects";
import { FOREIGN_ORIGIN, INITIALIZE, REQUESTS } from "@/lib/probe/requests";
import { isTransient } from "@/lib/probe/setbacks";
import { isSuccess } from "@/lib/probe/steps";
import { clip, MAX_URL, Redactor } from "@/lib/probe/trimming";
import type { Incoming } from "./incoming";
import { Budget } from "./limits";
import { send, type Wiring } from "./wire";

const KEPT_HEADERS = [
  "content-type",
  "content-encoding",
  "server",
  "allow",
  "retry-after",
  "access-control-allow-origin",
  "access-control-allow-credentials",
  "x-accel-buffering",
  "cf-mitigated",
  "x-vercel-mitigated",
  "x-amzn-waf-action",
];
const SECOND_DELETE_MS = 1000;
const MAX_HEADER = 120;
const HEADER_SAFE = /^[\x20-\x7e]+$/;

export interface Call {
  purpose: Purpose;
  url: URL;
  foreign?: boolean;
  /** What a handshake agreed on. */
  session?: Session;
}

export interface Session {
  id?: string;
  version?: string;
}

export interface Turn {
  step: Step;
  /** Where the answer came from, past any redirects. */
  url: URL;
  /** The answer untrimmed. Nothing from it may be stored as it is. */
  incoming?: Incoming;
  /** Ends a legacy stream, which is left open. */
  hangUp?: () => void;
}

function formatOf(incoming: Incoming): Answer["format"] {
  if (incoming.isEventStream) return "event-stream";
  if (incoming.json !== undefined) return "json";
  if (incoming.text === "") return "empty";
  return /html/i.test(incoming.header("content-type")) ? "html" : "text";
}

function varyingHeaders({ purpose, foreign, session }: Call): Record<string, string> {
  return {
    ...REQUESTS[purpose].headers,
    ...(foreign && { origin: FOREIGN_ORIGIN }),
    ...(session?.version && HEADER_SAFE.test(session.version) && { "mcp-protocol-version": session.version }),
    ...(session?.id && { "mcp-session-id": session.id }),
  };
}

/** One probe's requests: it sends them, writes them into the exchange, and remembers the sessions that they open. */
export class Conversation {
  readonly redactor = new Redactor();
  readonly #total: Budget;
  /** Less than the total, so that the clean-up always has some time. */
  readonly #work: Budget;
  readonly #sessions = new Map<string, { url: URL; version?: string }>();
  readonly #hosts = new Set<string>();

  constructor(
    private readonly wiring: Wiring & { userAgent: string },
    readonly exchange: Exchange,
    readonly signal: AbortSignal,
  ) {
    const { endpointMs, briefMs } = wiring.limits;
    this.#total = new Budget(endpointMs);
    this.#work = new Budget(endpointMs - Math.min(briefMs, endpointMs / 4), this.#total);
  }

  async ask(call: Call): Promise<Turn> {
    this.signal.throwIfAborted();
    return this.#send(call, new Budget(this.wiring.limits.requestMs, this.#work), this.signal);
  }

  async askFollowing(call: Call): Promise<Turn> {
    const visited: URL[] = [];
    for (let { url } = call; ; ) {
      const turn = await this.ask({ ...call, url });
      visited.push(url);
      const { answer } = turn.step;
      const location = turn.incoming?.headerValues("location")[0];
      const next = answer && location && judgeRedirect(call.purpose, answer.status, location, visited);
      if (!next) return turn;
      answer.redirect = next instanceof URL ? "followed" : next;
      if (!(next instanceof URL)) return turn;
      url = next;
    }
  }

  /** Waits on an open stream, within the endpoint's time. Resolves false when the time is up. */
  listen(stream: Incoming, condition: () => unknown, limit: "briefMs" | "requestMs"): Promise<boolean> {
    const ms = this.wiring.limits[limit];
    return this.#work.spend((leftMs) => stream.until(condition, Math.min(leftMs, ms), this.signal));
  }

  /** Deletes every session that an answer has named, a refusal too. It runs after an abort as well. */
  async closeSessions(): Promise<void> {
    const { requestMs, briefMs } = this.wiring.limits;
    for (const [id, { url, version }] of this.#sessions) {
      const shareMs = Math.min(this.signal.aborted ? briefMs : requestMs, this.#total.leftMs / this.#sessions.size);
      this.#sessions.delete(id);
      // A stalled process can overrun the total, and a session must not be left open for that.
      const budget = shareMs > briefMs / 10 ? new Budget(shareMs, this.#total) : new Budget(briefMs / 10);
      const call: Call = { purpose: "close-session", url, session: { id, version } };
      const { step } = await this.#send(call, budget);
      if (!isTransient(step) || budget.leftMs < 2 * SECOND_DELETE_MS) continue;
      await budget.spend(() => sleep(SECOND_DELETE_MS));
      await this.#send(call, budget);
    }
  }

  async #send(call: Call, budget: Budget, signal?: AbortSignal): Promise<Turn> {
    const { purpose, url } = call;
    const { method, accept, message } = REQUESTS[purpose];
    const headers = varyingHeaders(call);
    const shown = { ...headers, ...(call.session?.id && { "mcp-session-id": REDACTED }) };
    const step: Step = {
      purpose,
      request: { method, url: this.redactor.url(url), headers: shown, rpc: message?.method },
    };
    const stage = purpose === "close-session" ? "cleanup" : this.#hosts.has(hostOf(url)) ? "later" : "first";
    this.#hosts.add(hostOf(url));
    this.exchange.steps.push(step);
    // With too little time to hear the answer, a request could open a session whose id we never learn.
    const { requestMs, endpointMs } = this.wiring.limits;
    if (stage !== "cleanup" && budget.leftMs < Math.min(requestMs, endpointMs) / 10) {
      step.failure = { kind: "timeout" };
      return { step, url };
    }
    const isStream = purpose === "legacy-stream";
    const { incoming, elapsedMs, failed, hangUp } = await send(this.wiring, {
      method,
      url,
      headers: {
        "user-agent": this.wiring.userAgent,
        accept,
        ...(message && { "content-type": "application/json" }),
        ...headers,
      },
      body: message && JSON.stringify(message),
      // A legacy handshake is answered on the stream, and not where it is sent.
      replyId: isStream ? INITIALIZE.id : purpose === "legacy-initialize" ? undefined : message?.id,
      keepStream: isStream,
      budget,
      redactor: this.redactor,
      signal,
      stage,
    });
    step.elapsedMs = elapsedMs;
    if (failed) step.failure = incoming.failure;
    if (incoming.status !== undefined) step.answer = this.#trim(call, incoming.status, incoming);
    const [id] = incoming.headerValues("mcp-session-id");
    if (id && stage !== "cleanup" && !this.#sessions.has(id)) {
      const version = incoming.reply?.kind === "result" ? incoming.reply.protocolVersion : undefined;
      this.#sessions.set(id, { url, version });
    }
    return { step, url, incoming, hangUp };
  }

  #trim({ purpose, url }: Call, status: number, incoming: Incoming): Answer {
    const headers: Record<string, string> = {};
    const keep = (name: string, trim: (value: string) => string): void => {
      if (incoming.header(name)) headers[name] = trim(incoming.header(name));
    };
    for (const name of KEPT_HEADERS) keep(name, (value) => clip(value, MAX_HEADER));
    if (headers["retry-after"]) keep("date", (value) => clip(value, MAX_HEADER));
    keep("mcp-session-id", () => REDACTED);
    keep("www-authenticate", (value) => this.redactor.text(value, MAX_URL));
    keep("location", (value) => {
      const target = webUrl(value, url);
      return target ? this.redactor.url(target) : this.redactor.text(value, MAX_URL);
    });
    const answer: Answer = { status, headers, format: formatOf(incoming) };
    if (isSuccess(status) && purpose === "resource-metadata") answer.document = resourceMetadataIn(incoming.json);
    if (isSuccess(status) && purpose === "server-metadata") answer.document = serverMetadataIn(incoming.json);
    if (incoming.reply) answer.reply = incoming.reply;
    else if (incoming.text && !answer.document) {
      answer.excerpt = this.redactor.excerpt(incoming.text, answer.format === "html");
    }
    return answer;
  }
}
