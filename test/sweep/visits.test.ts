import { expect, onTestFinished, test } from "vitest";
import { probingShift } from "@/crawler/jobs/probing";
import { workShift } from "@/crawler/jobs/queue";
import { optOut } from "@/crawler/sweep/opted-out";
import { planSweep } from "@/crawler/sweep/plan";
import { shardOf } from "@/crawler/sweep/shards";
import { readSweepState } from "@/db/probes/sweep-state";
import { recordedOutcomes } from "../lab/fleet-verdicts";
import { seededRandom } from "../lab/generate-random";
import { describeEngines, suiteDatabase } from "../support/engines";
import { describeOnce, fleetFor, many, one, until } from "./setting";

const movedTo = (host, name, count, kind = "stateless") =>
  many(name, count, kind).map((endpoint) => ({ ...endpoint, path: `/${name}${endpoint.path}`, movedTo: host }));

/** Each worker takes one shard at a time, so that the shards are sure to be in different hands. */
async function sweepWithWorkers(database, fleet, count) {
  const stop = new AbortController();
  await planSweep(database, fleet.sweepOptions);
  const shifts = Array.from({ length: count }, () =>
    workShift(database, stop.signal, (control) => ({
      ...probingShift(database, { ...fleet.sweepOptions, retryMs: 50 }, control),
      concurrency: 1,
    })),
  );
  onTestFinished(async () => {
    stop.abort();
    await Promise.all(shifts);
  });
  await Promise.race([...shifts, until(async () => !(await readSweepState(database.orm)).unfinished)]);
}

/** A visit by a worker on another machine. */
async function strangerVisits({ sql }, domain) {
  const name = `worker:${domain}`;
  await sql`insert into leases values (${name}, gen_random_uuid(), 'elsewhere', 1)`;
  await sql`insert into visits values (${domain}, ${shardOf(domain)}, ${name}, true)`;
  return {
    isWaitedFor: () => until(async () => (await sql`select from visits where worker = ${name} and is_wanted`).length),
    dies: () => sql`update leases set heartbeat_at = now() - interval '2 minutes' where name = ${name}`,
  };
}

describeEngines("a host that several workers are led to", (engine) => {
  const suite = suiteDatabase(engine);

  test("is held to the limits while its own endpoints are probed, and everyone gets a turn", async () => {
    expect(new Set(["hub.test", "east.test", "west.test"].map(shardOf)).size).toBe(3);
    const endpoints = [
      ...many("hub", 16, "sessions"),
      ...movedTo("hub.test", "east", 20),
      ...movedTo("hub.test", "west", 2, "sessions"),
    ];
    const { fleet } = await fleetFor(suite, endpoints, { latencyMs: 60 });
    await sweepWithWorkers(suite.database, fleet, 3);
    expect(fleet.load.breaches).toEqual([]);
    expect(await recordedOutcomes(suite.database)).toEqual(fleet.expected());
    expect(fleet.sessions.size).toBe(0);
    const paths = fleet.requests.filter(({ host }) => host === "hub.test").map(({ path }) => path);
    const fromEast = paths.flatMap((path, place) => (path.startsWith("/east") ? place : []));
    expect(paths.slice(fromEast[10], fromEast.at(-10))).toContainEqual(expect.stringMatching(/^\/\d/));
  });
});

describeOnce("visits", (suite) => {
  test.each([1, 2, 3])("keep the limits whoever leads to whom, and end when they are over (seed %i)", async (seed) => {
    const random = seededRandom(seed);
    const names = ["a", "b", "c", "one.d", "two.d"];
    const anyHost = () => `${[...names, "elsewhere"][random.below(names.length + 1)]}.test`;
    const endpoints = names.flatMap((name) =>
      movedTo(undefined, name, 1 + random.below(5)).map((endpoint) => ({
        ...endpoint,
        kind: random.weigh({ sessions: 1, oauth: 1, paid: 1 }),
        movedTo: random.chance(0.6) ? anyHost() : undefined,
        issuerHost: anyHost(),
      })),
    );
    const { fleet } = await fleetFor(suite, endpoints, { seed, latencyMs: 40 });
    await sweepWithWorkers(suite.database, fleet, 3);
    expect(fleet.load.breaches).toEqual([]);
    expect(await recordedOutcomes(suite.database)).toEqual(fleet.expected());
    await until(async () => (await suite.database.sql`select from visits`).length === 0);
  });

  test("wait out a Retry-After that the shard's holder was given", async () => {
    const slowToLead = [...many("east", 3, "paid"), ...movedTo("hub.test", "east", 1, "paid")];
    const endpoints = [{ ...one("hub", "busy"), retryAfter: "3" }, ...slowToLead];
    const { fleet } = await fleetFor(suite, endpoints, { latencyMs: 200, steady: true });
    await sweepWithWorkers(suite.database, fleet, 2);
    const atHub = fleet.requests.filter(({ host }) => host === "hub.test");
    const refused = atHub.findIndex(({ path }) => path === "/mcp");
    expect(atHub[refused + 1].at - atHub[refused].at).toBeGreaterThanOrEqual(3000);
  });

  test("hold up the shard's holder until their worker is found dead", async () => {
    const { fleet, sweep } = await fleetFor(suite, [one("hub")]);
    const stranger = await strangerVisits(suite.database, "hub.test");
    const sweeping = sweep();
    await stranger.isWaitedFor();
    expect(fleet.requests).toEqual([]);
    await stranger.dies();
    await sweeping;
    expect(await recordedOutcomes(suite.database)).toEqual(fleet.expected());
  });

  test("are not made to a host that opted out during the wait", async () => {
    const { fleet, sweep } = await fleetFor(suite, [...movedTo("hub.test", "east", 1), one("west", "busy")]);
    const stranger = await strangerVisits(suite.database, "hub.test");
    const west = await strangerVisits(suite.database, "west.test");
    const sweeping = sweep();
    await stranger.isWaitedFor();
    await optOut(suite.database, "hub.test");
    // A sweep reads the opt-outs before it records a verdict.
    await west.dies();
    await until(async () => Object.keys(await recordedOutcomes(suite.database)).length === 1);
    await stranger.dies();
    await sweeping;
    expect(fleet.requests.filter(({ host }) => host === "hub.test")).toEqual([]);
  });

  test("do not keep a worker that is stopping from closing its sessions", async () => {
    const { fleet, sweep } = await fleetFor(suite, many("hub", 40, "sessions"), { latencyMs: 300, steady: true });
    const stop = new AbortController();
    const sweeping = sweep({ signal: stop.signal });
    await until(() => fleet.sessions.size > 2);
    await (await strangerVisits(suite.database, "hub.test")).isWaitedFor();
    expect(fleet.sessions.size).toBeGreaterThan(0);
    stop.abort();
    await expect(sweeping).rejects.toThrow();
    expect(fleet.sessions.size).toBe(0);
  });

  test("to a name that is too long for the DNS end in a verdict", async () => {
    const random = seededRandom("name");
    const host = `${Array.from({ length: 2000 }, () => random.below(36 ** 2).toString(36)).join("")}.test`;
    const { fleet, sweep } = await fleetFor(suite, [one("long", "paid")]);
    fleet.endpoints[0].movedTo = host;
    await sweep();
    expect(Object.values(await recordedOutcomes(suite.database))).toEqual(["dns-error"]);
  });
});
