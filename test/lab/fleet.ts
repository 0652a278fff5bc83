// A simulated fleet of MCP hosts: one TLS listener and one DNS server, both on 127.0.0.1, that answer for any number
// of names under .test and measure what each is made to bear.
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { createSecureContext, type SecureContext } from "node:tls";
import { answer, endpointPath, type Sessions } from "./fleet-answers";
import { startDns } from "./fleet-dns";
import { LoadMeter } from "./fleet-load";
import { type FleetEndpoint, KINDS, planLatencies } from "./fleet-plan";
import { makeCertificate } from "./mcp/certificate";
import { type ListEntry, OFFICIAL } from "./registry-rules";

const NAMES_PER_CERTIFICATE = 100;
const PUBLISHED_AT = "2026-01-01T00:00:00Z";

export interface FleetOptions {
  seed?: number | string;
  /** The median, unless `steady` is set. */
  latencyMs?: number;
  /** Every answer takes just `latencyMs`. */
  steady?: boolean;
  dnsMs?: number;
}

export interface FleetRequest {
  host: string;
  path: string;
  /** The JSON-RPC method, or else the HTTP one. */
  method: string;
  userAgent: string;
  /** By `performance.now()`. */
  at: number;
  /** Until it was answered. */
  tookMs?: number;
}

export type Fleet = Awaited<ReturnType<typeof startFleet>>;

/** An endpoint's `kind` can be changed while the fleet runs, unless its host's name or certificate is at fault. */
export async function startFleet(endpoints: FleetEndpoint[], options: FleetOptions = {}) {
  const { seed = 0, latencyMs = 10, steady = false, dnsMs = 1 } = options;
  const nextLatency = planLatencies(seed, latencyMs);
  const byAddress = new Map<string, FleetEndpoint>();
  for (const endpoint of endpoints) {
    for (const host of [endpoint.host, endpoint.movedTo]) if (host) byAddress.set(host + endpoint.path, endpoint);
  }
  const hostsOf = (chosen: FleetEndpoint[]) =>
    new Set(chosen.flatMap(({ host, issuerHost, movedTo }) => [host, issuerHost, movedTo].filter(Boolean)));
  const resolvable = hostsOf(endpoints.filter(({ kind }) => kind !== "unresolved"));
  const certified = hostsOf(endpoints.filter(({ kind }) => kind !== "unresolved" && kind !== "wrong-certificate"));
  const { contexts, ca, fallback } = await certify([...certified]);
  const folder = mkdtempSync(join(tmpdir(), "mcp-survey-fleet-"));
  const caFile = join(folder, "ca.pem");
  writeFileSync(caFile, ca);

  const load = new LoadMeter();
  const sessions: Sessions = new Map();
  const requests: FleetRequest[] = [];
  /** When each host was first sent a request or, if it can get none, first tried. */
  const reachedAt = new Map<string, number>();
  const reach = (host: string) => reachedAt.has(host) || reachedAt.set(host, performance.now());
  const faults = { resolverDown: false, failingNames: new Set<string>() };

  async function handle(request: IncomingMessage, response: ServerResponse) {
    const url = new URL(request.url, `https://${request.headers.host}`);
    const end = load.begin(url.hostname);
    const at = performance.now();
    reach(url.hostname);
    const left = hangUp(request, response);
    const message = JSON.parse((await text(request).catch(() => "")) || "{}");
    const method = message.method ?? request.method;
    const userAgent = request.headers["user-agent"];
    const seen: FleetRequest = { host: url.hostname, path: url.pathname, method, userAgent, at };
    requests.push(seen);
    const endpoint = byAddress.get(url.hostname + endpointPath(url));
    if (endpoint?.kind === "hanging") return left.then(() => end());
    await Promise.race([left, sleep(steady ? latencyMs : nextLatency(url.hostname + url.pathname))]);
    if (!request.socket.readable) return end();
    answer(endpoint, { url, request, response, message, sessions });
    seen.tookMs = performance.now() - at;
    end(response.statusCode);
  }

  const dns = await startDns(dnsMs, (name) => {
    if (faults.resolverDown || faults.failingNames.has(name)) return "failure";
    if (resolvable.has(name)) return "found";
    reach(name);
    return "unknown";
  });
  const server = createServer(
    {
      ...fallback,
      SNICallback(name, done) {
        if (!contexts.has(name)) reach(name);
        done(null, contexts.get(name));
      },
    },
    handle,
  );
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
  const { port } = server.address() as AddressInfo;
  const urlOf = ({ host, path }: Pick<FleetEndpoint, "host" | "path">) => `https://${host}:${port}${path}`;

  return {
    endpoints,
    urlOf,
    load,
    sessions,
    requests,
    reachedAt,
    faults,
    /** For a sweep in this process. */
    sweepOptions: { allowAddresses: ["127.0.0.1/32"], dnsServers: [dns.address], ca },
    /** For a command, with `env`. */
    flags: ["--allow-address", "127.0.0.1/32", "--dns-server", dns.address],
    env: { NODE_EXTRA_CA_CERTS: caFile },
    /** A registry that lists each endpoint as a server of its own. */
    entries: () =>
      endpoints.map((endpoint, number) =>
        entryFor(`test.owner${number}/server`, urlOf(endpoint), endpoint.kind === "legacy-sse" ? "sse" : undefined),
      ),
    /** The right outcome for each URL. */
    expected: () => Object.fromEntries(endpoints.map((endpoint) => [urlOf(endpoint), KINDS[endpoint.kind]])),
    async close() {
      load.close();
      dns.close();
      server.closeAllConnections();
      server.close();
      rmSync(folder, { recursive: true });
    },
  };
}

export function entryFor(name: string, url: string, type = "streamable-http", version = "1.0.0"): ListEntry {
  return {
    server: { name, version, description: "A server of the simulated fleet", remotes: [{ type, url }] },
    _meta: { [OFFICIAL]: { status: "active", publishedAt: PUBLISHED_AT, updatedAt: PUBLISHED_AT, isLatest: true } },
  };
}

/** The socket says so in the poll that brings it, and the response only some turns later. */
function hangUp({ socket }: IncomingMessage, response: ServerResponse) {
  return new Promise<void>((resolve) => {
    const leave = () => {
      socket.off("end", leave).off("error", leave);
      resolve();
    };
    socket.on("end", leave).on("error", leave);
    response.once("close", leave);
  });
}

async function certify(hosts: string[]) {
  const fallback = await makeCertificate(["other.test"]);
  const contexts = new Map<string, SecureContext>();
  let ca = fallback.cert;
  for (let start = 0; start < hosts.length; start += NAMES_PER_CERTIFICATE) {
    const names = hosts.slice(start, start + NAMES_PER_CERTIFICATE);
    const certificate = await makeCertificate(names);
    const context = createSecureContext(certificate);
    for (const name of names) contexts.set(name, context);
    ca += `\n${certificate.cert}`;
  }
  return { contexts, ca, fallback };
}
