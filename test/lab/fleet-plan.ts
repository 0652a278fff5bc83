// Who is in the simulated fleet. Sizes and outcome shares follow figures that other crawlers published in October 2026.
import type { Outcome } from "@/lib/verdict";
import { type Random, seededRandom } from "./generate-random";

/** How an endpoint behaves, and the outcome that it must be given. */
export const KINDS = {
  stateless: "open",
  sessions: "open",
  dual: "open",
  "legacy-sse": "open",
  oauth: "auth-required",
  bearer: "auth-required",
  "web-page": "not-mcp",
  missing: "not-found",
  busy: "rate-limited",
  paid: "payment-required",
  broken: "server-error",
  unresolved: "dns-error",
  "wrong-certificate": "tls-error",
  hanging: "timeout",
} as const satisfies Record<string, Outcome>;

export type Kind = keyof typeof KINDS;

export interface FleetEndpoint {
  host: string;
  path: string;
  kind: Kind;
  refusesOrigin?: boolean;
  /** The host of its authorization server, if not its own. */
  issuerHost?: string;
  /** A host to which it redirects, with 307. */
  movedTo?: string;
  /** For `busy`. */
  retryAfter?: string;
}

/** In percent. The 53 that answer and the 25 behind auth are split by our own guess. */
export const SERVICE_SHARES = {
  stateless: 24,
  sessions: 18,
  dual: 8,
  "legacy-sse": 3,
  oauth: 18,
  bearer: 7,
  "web-page": 7,
  missing: 4,
  busy: 2,
  paid: 2,
  broken: 1,
};
/** These strike a whole host, so they go to hosts with one endpoint, in numbers that keep their share of all. */
export const HOST_FAULT_SHARES = { unresolved: 4, "wrong-certificate": 1, hanging: 1 };

const REAL = { endpoints: 24_300, hosts: 16_500, middlingHosts: 320, largest: [2365, 1720, 1100, 520, 320] };
const PLATFORM_SHARES = { "workers.test": 10, "apps.test": 5, "functions.test": 3, own: 82 };

/** At a scale of 1 it is as large as the real registry's. The order is random. */
export function planFleet(seed: number | string, scale: number): FleetEndpoint[] {
  const random = seededRandom(seed);
  const largest = REAL.largest.map((size) => Math.max(1, Math.floor(size * scale + 1e-9)));
  const middling = Array.from({ length: Math.ceil(REAL.middlingHosts * scale - 1e-9) }, () => 2);
  const singles = Math.round(REAL.hosts * scale) - largest.length - middling.length;
  const total = Math.round(REAL.endpoints * scale);
  const spare = total - singles - [...largest, ...middling].reduce((sum, size) => sum + size);
  for (let given = 0; given < spare; given++) middling[random.below(middling.length)]++;
  const faults = Object.entries(HOST_FAULT_SHARES).flatMap(([kind, share]) =>
    Array(Math.round((total * share) / 100)).fill(kind),
  );

  const endpoints: FleetEndpoint[] = [];
  for (const [number, size] of [...largest, ...middling].entries()) {
    for (let path = 0; path < size; path++) endpoints.push(service(random, `mcp.large${number}.test`, `/s${path}/mcp`));
  }
  for (let number = 0; number < singles; number++) {
    const platform = random.weigh(PLATFORM_SHARES);
    const host = platform === "own" ? `mcp.site${number}.test` : `app${number}.${platform}`;
    endpoints.push(
      number < faults.length ? { host, path: "/mcp", kind: faults[number] } : service(random, host, "/mcp"),
    );
  }
  return endpoints
    .map((endpoint) => ({ endpoint, place: random.next() }))
    .sort((a, b) => a.place - b.place)
    .map(({ endpoint }) => endpoint);
}

function service(random: Random, host: string, path: string): FleetEndpoint {
  const issuerHost = random.chance(0.2) ? "login.issuer.test" : undefined;
  return { host, path, kind: random.weigh(SERVICE_SHARES), refusesOrigin: random.chance(0.1), issuerHost };
}

/** Log-normal, with the 90th percentile at 3.3 times the median as in the published latencies, and within our limit. */
export function drawLatency(random: Random, medianMs: number): number {
  const normal = Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next());
  return Math.min(medianMs * Math.exp(0.93 * normal), 30 * medianMs);
}

/** Each address has its own series of delays, so every client meets the same ones, in whatever order it calls. */
export function planLatencies(seed: number | string, medianMs: number): (address: string) => number {
  const series = new Map<string, Random>();
  return (address) => {
    if (!series.has(address)) series.set(address, seededRandom(`${seed} ${address}`));
    return drawLatency(series.get(address), medianMs);
  };
}
