// A first sweep of the simulated fleet by `mcp-survey probe`, against the official client on the same fleet.
//   tsx bench/sweep.ts [--seed S] [--scale 0.1 | --quick] [--engine embedded|postgres] [--no-baseline]
//   tsx bench/sweep.ts --open KIND     every open endpoint is of that kind, such as stateless or sessions
//   tsx bench/sweep.ts --real-size     ten times as large, for the memory; no baseline
import { randomInt } from "node:crypto";
import { parseArgs } from "node:util";
import { formatCount } from "@/lib/display";
import { type Fleet, startFleet } from "../test/lab/fleet";
import { leastTimeMs } from "../test/lab/fleet-load";
import { KINDS, type Kind, planFleet } from "../test/lab/fleet-plan";
import { addedLatencies, recordedOutcomes } from "../test/lab/fleet-verdicts";
import { loadEntries } from "../test/lab/registry-load";
import { runCli } from "../test/support/cli";
import { createTestDatabase, type Engine } from "../test/support/database";
import { runBaseline } from "./sweep/baseline";

const TARGETS = { scale: 0.1, faster: 2.5, sooner: 5, megabytes: 600 };
const REPORT_USAGE = `process.on("exit", () => console.log(JSON.stringify(process.resourceUsage())))`;

const { values } = parseArgs({
  options: {
    seed: { type: "string", default: String(randomInt(1e9)) },
    scale: { type: "string", default: String(TARGETS.scale) },
    engine: { type: "string", default: "embedded" },
    "no-baseline": { type: "boolean" },
    open: { type: "string" },
    quick: { type: "boolean" },
    "real-size": { type: "boolean" },
  },
});
const scale = values["real-size"] ? 1 : values.quick ? 0.01 : Number(values.scale);
const openKind = values.open as Kind | undefined;
if (openKind && KINDS[openKind] !== "open") throw new Error(`--open: "${openKind}" is no kind of open endpoint.`);
const endpoints = planFleet(values.seed, scale).map((endpoint) =>
  openKind && KINDS[endpoint.kind] === "open" ? { ...endpoint, kind: openKind } : endpoint,
);
const hostCount = new Set(endpoints.map(({ host }) => host)).size;
const misses: string[] = [];

function report(line: string, holds = true): void {
  console.log(`${line}${holds ? "" : "  MISSED"}`);
  if (!holds) misses.push(line);
}

async function onFleet<Result>(work: (fleet: Fleet) => Promise<Result>): Promise<Result> {
  const fleet = await startFleet(endpoints, { seed: values.seed, latencyMs: 330, dnsMs: 30 });
  return work(fleet).finally(fleet.close);
}

/** Seconds in all, and until 95% of the hosts were reached. */
function timesOf(fleet: Fleet, startedAt: number): { all: number; most: number } {
  const reached = [...new Set(endpoints.map(({ host }) => host))].map((host) => fleet.reachedAt.get(host) ?? Infinity);
  const mostAt = reached.sort((a, b) => a - b)[Math.ceil(0.95 * hostCount) - 1];
  return { all: (performance.now() - startedAt) / 1000, most: (mostAt - startedAt) / 1000 };
}

async function sweep(fleet: Fleet): Promise<{ all: number; most: number; least: number }> {
  const place = await createTestDatabase(values.engine as Engine);
  try {
    await loadEntries(place.database, fleet.entries());
    const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(REPORT_USAGE)}`;
    const startedAt = performance.now();
    const { code, stdout, stderr } = await runCli(["probe", ...fleet.flags], {
      env: { ...place.env, ...fleet.env, NODE_OPTIONS },
    });
    const times = timesOf(fleet, startedAt);
    if (code !== 0) throw new Error(stderr);

    const usage = JSON.parse(stdout);
    const recorded = await recordedOutcomes(place.database);
    const wrong = Object.entries(fleet.expected()).filter(([url, outcome]) => recorded[url] !== outcome);
    const loads = [...fleet.load.hosts.values()];
    const busiest = loads.reduce((a, b) => (b.requests > a.requests ? b : a));
    const least = leastTimeMs(busiest.answerMs) / 1000;
    const most = (all: Iterable<{ mostAtOnce: number }>): number =>
      Math.max(...[...all].map((load) => load.mostAtOnce));
    report(
      `sweep: ${times.all.toFixed(1)} s, 95% of hosts in ${times.most.toFixed(1)} s, ${((usage.userCPUTime + usage.systemCPUTime) / 1e6).toFixed(1)} s of CPU`,
    );
    report(
      `  ${formatCount(fleet.requests.length)} requests; the busiest host's ${formatCount(busiest.requests)} need ${least.toFixed(1)} s under its limits`,
    );
    report(
      `  wrong outcomes: ${wrong.length} ${wrong.slice(0, 3).map(([url]) => `${url} ${recorded[url]}`)}`,
      wrong.length === 0,
    );
    const added = await addedLatencies(place.database, fleet);
    const [median, high] = [0.5, 0.9].map((share) => added[Math.floor(share * added.length)].toFixed(0));
    report(`  added to a recorded latency: ${median} ms at the median, ${high} ms at the 90th percentile`);
    report(`  sessions left open: ${fleet.sessions.size}`, fleet.sessions.size === 0);
    report(`  most at once: ${most(loads)} on a host, ${most(fleet.load.domains.values())} on a domain`);
    report(
      `  limits broken: ${fleet.load.breaches.length} ${fleet.load.breaches.slice(0, 3)}`,
      fleet.load.breaches.length === 0,
    );
    const megabytes = (usage.maxRSS * 1024) / 1e6;
    report(`  peak memory: ${Math.round(megabytes)} MB (under ${TARGETS.megabytes})`, megabytes < TARGETS.megabytes);
    return { ...times, least };
  } finally {
    await place.close();
  }
}

async function baseline(fleet: Fleet): Promise<{ all: number; most: number }> {
  const startedAt = performance.now();
  const listed = await runBaseline(fleet);
  const times = timesOf(fleet, startedAt);
  const open = Object.values(fleet.expected()).filter((outcome) => outcome === "open").length;
  report(`baseline: ${times.all.toFixed(1)} s, 95% of hosts in ${times.most.toFixed(1)} s`);
  // A baseline that failed early would be quick for the wrong reason.
  report(`  listed the tools of ${formatCount(listed)} of ${formatCount(open)} open endpoints`, listed === open);
  return times;
}

console.log(
  `seed ${values.seed}: ${formatCount(endpoints.length)} endpoints on ${formatCount(hostCount)} hosts, ${openKind ?? "mixed"}, ${values.engine}`,
);
const ours = await onFleet(sweep);
if (!values["no-baseline"] && !values["real-size"]) {
  const theirs = await onFleet(baseline);
  report(
    `as fast: ${(theirs.all / ours.all).toFixed(2)}x (the target is ${TARGETS.faster} at a scale of ${TARGETS.scale})`,
  );
  report(`  the limits allow ${(theirs.all / ours.least).toFixed(2)}x`);
  report(`95% of hosts sooner: ${(theirs.most / ours.most).toFixed(1)}x (the target is ${TARGETS.sooner})`);
}
process.exitCode = misses.length > 0 ? 1 : 0;
