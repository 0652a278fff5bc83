import { expect, onTestFinished, test } from "vitest";
import { probingShift } from "@/crawler/jobs/probing";
import { workShift } from "@/crawler/jobs/queue";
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

describeEngines("a host that several workers are led to", (engine) => {
  const suite = suiteDatabase(engine);

  test("is held to the limits while its own endpoints are probed, and everyone gets a turn", async () => {
    expect(new Set(["hub.test", "east.test", "west.test"].map(shardOf)).size).toBe(3);
    const endpoints = [
      ...many("hub", 24, "sessions"),
      ...movedTo("hub.test", "east", 5),
      ...movedTo("hub.test", "west", 5, "sessions"),
    ];
    const { fleet } = await fleetFor(suite, endpoints, { latencyMs: 60 });
    await sweepWithWorkers(suite.database, fleet, 3);
    expect(fleet.load.breaches).toEqual([]);
    expect(await recordedOutcomes(suite.database)).toEqual(fleet.expected());
    expect(fleet.sessions.size).toBe(0);
    const isVisit = fleet.requests.filter(({ host }) => host === "hub.test").map(({ path }) => !/^\/\d/.test(path));
    expect(isVisit.indexOf(true)).toBeLessThan(isVisit.lastIndexOf(false));
  });
});

describeOnce("visits", (suite) => {
  test.each([1, 2, 3])("keep the limits whoever leads to whom, and end when they are over (seed %i)", async (seed) => {
    const random = seededRandom(seed);
    const names = ["a", "b", "c", "d", "e"];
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

  test("of a worker that has died hold nobody up", async () => {
    const { fleet, sweep } = await fleetFor(suite, [one("hub")]);
    await suite.database.sql`
      insert into leases values ('worker:gone', gen_random_uuid(), 'elsewhere', 1, now() - interval '57 seconds')`;
    await suite.database.sql`insert into visits values ('hub.test', ${shardOf("hub.test")}, 'worker:gone', true)`;
    await sweep();
    expect(await recordedOutcomes(suite.database)).toEqual(fleet.expected());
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
