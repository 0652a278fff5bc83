import { expect, onTestFinished, test } from "vitest";
import { probeDue } from "@/crawler/jobs/probing";
import { planSweep } from "@/crawler/sweep/plan";
import { readProbeRecords } from "@/db/probes/read";
import { readSweepState } from "@/db/probes/sweep-state";
import { endpointId } from "@/lib/endpoint";
import { entryFor } from "../lab/fleet";
import { planFleet } from "../lab/fleet-plan";
import { recordedOutcomes } from "../lab/fleet-verdicts";
import { startVariedServers } from "../lab/mcp";
import { loadEntries } from "../lab/registry-load";
import { OFFICIAL } from "../lab/registry-rules";
import { describeEngines, suiteDatabase } from "../support/engines";
import { describeOnce, fleetFor, many, one, until } from "./setting";

describeEngines("a sweep", (engine) => {
  const suite = suiteDatabase(engine);

  test("gets a mixed fleet right, within the limits, with no tool called and no session left", async () => {
    const { fleet, sweep } = await fleetFor(
      suite,
      planFleet(engine, 0.004).filter(({ kind }) => kind !== "hanging"),
    );
    const { length } = fleet.endpoints;
    expect(await sweep({ contact: "ops@example.test" })).toEqual({ endpoints: length, due: length });
    expect(await recordedOutcomes(suite.database)).toEqual(fleet.expected());
    expect(fleet.load.breaches).toEqual([]);
    expect(fleet.sessions.size).toBe(0);
    expect(fleet.requests.filter(({ method }) => method === "tools/call")).toEqual([]);
    expect([...new Set(fleet.requests.map(({ userAgent }) => userAgent))]).toEqual([
      expect.stringMatching(/^mcp-survey\/.*ops@example\.test/),
    ]);
    expect(await readSweepState(suite.database.orm)).toMatchObject({
      unfinished: null,
      firstEndedAt: expect.any(Number),
      lastEndedAt: expect.any(Number),
    });
  });

  test("asks nothing twice in a day unless told to, and a repeat only extends history", async () => {
    const { fleet, sweep } = await fleetFor(suite, [one("a", "sessions"), one("b", "broken"), one("c", "oauth")]);
    await sweep();
    const asked = fleet.requests.length;
    expect(await sweep()).toEqual({ endpoints: 3, due: 0 });
    expect(fleet.requests).toHaveLength(asked);
    expect(await sweep({ all: true })).toEqual({ endpoints: 3, due: 3 });
    await suite.database
      .sql`update probes set last_probed_at = last_probed_at - interval '1 day' where outcome = 'open'`;
    await suite.database
      .sql`update probes set last_probed_at = last_probed_at - interval '22 hours' where outcome <> 'open'`;
    expect(await sweep()).toEqual({ endpoints: 3, due: 1 });
    expect((await suite.database.sql`select probe_count from probes order by 1`).map((row) => row.probe_count)).toEqual(
      [2, 2, 3],
    );
  });
});

describeOnce("what a sweep asks", (suite) => {
  test("real SDK servers get their whole verdicts, and a second sweep starts no row", async () => {
    const hostOf = (index) => `127.0.0.${process.platform === "linux" ? index + 1 : 1}`;
    const { servers, close } = await startVariedServers({ hostOf });
    onTestFinished(close);
    await loadEntries(
      suite.database,
      servers.map(({ url, declared }, number) => entryFor(`test.real/n${number}`, url, declared)),
    );
    const sweep = () => probeDue(suite.database, { allowAddresses: ["127.0.0.0/24"], retryMs: 50, all: true });
    await sweep();
    await sweep();
    const records = await readProbeRecords(
      suite.database.orm,
      servers.map(({ url }) => endpointId(url)),
    );
    for (const { name, url, expected } of servers) {
      expect(records.get(endpointId(url)).history, name).toMatchObject([{ ...expected, probeCount: 2 }]);
    }
  });

  test("only the present latest versions' endpoints are probed, though others were due a moment ago", async () => {
    const { fleet, sweep } = await fleetFor(suite, [one("old"), one("new"), one("deleted")], { entries: [] });
    const [old, fresh, deleted] = fleet.endpoints.map(fleet.urlOf);
    const before = [entryFor("test.a/moves", old), entryFor("test.a/goes", deleted)];
    await loadEntries(suite.database, before);
    expect(await planSweep(suite.database, {})).toEqual({ endpoints: 2, due: 2 });

    const later = entryFor("test.a/moves", fresh, undefined, "2.0.0");
    const updatedAt = "2026-02-01T00:00:00Z";
    Object.assign(later._meta[OFFICIAL], { publishedAt: updatedAt, updatedAt });
    Object.assign(before[0]._meta[OFFICIAL], { isLatest: false });
    Object.assign(before[1]._meta[OFFICIAL], { status: "deleted", updatedAt });
    await loadEntries(suite.database, [...before, later]);
    await sweep();
    expect(await recordedOutcomes(suite.database)).toEqual({ [fresh]: "open" });
    expect([...fleet.reachedAt.keys()]).toEqual(["new.test"]);
  });

  test("a new URL goes before its host's known ones", async () => {
    const { fleet, sweep } = await fleetFor(suite, many("big", 6, "paid"), { entries: [] });
    await loadEntries(suite.database, fleet.entries().toSpliced(3, 1));
    await sweep();
    await loadEntries(suite.database, fleet.entries());
    fleet.requests.length = 0;
    await sweep({ all: true });
    expect(fleet.requests[0].path).toBe(fleet.endpoints[3].path);
  });

  test("templates, invalid URLs and private addresses are skipped, and the last are due once they are allowed", async () => {
    const { fleet, sweep } = await fleetFor(suite, [one("private")]);
    const odd = ["https://{tenant}.test/mcp", "not a url", "ftp://private.test/", "https://nul.test/\u0000{x}"];
    await loadEntries(
      suite.database,
      odd.map((url, number) => entryFor(`test.odd/n${number}`, url)),
    );
    await sweep({ allowAddresses: [] });
    expect(Object.values(await recordedOutcomes(suite.database))).toEqual(Array(5).fill("skipped"));
    expect(fleet.requests).toEqual([]);
    await sweep();
    expect(await recordedOutcomes(suite.database)).toMatchObject(fleet.expected());
  });

  test("a failure that passes is tried once more, and only the second try counts", async () => {
    const { fleet, sweep } = await fleetFor(suite, [
      one("mends", "broken"),
      one("stays", "broken"),
      one("paid", "paid"),
    ]);
    const sweeping = sweep({ retryMs: 1500 });
    await until(() => fleet.load.hosts.get("mends.test")?.open.size === 0);
    fleet.endpoints[0].kind = "stateless";
    await sweeping;
    expect(await recordedOutcomes(suite.database)).toEqual(fleet.expected());
    expect(fleet.load.hosts.get("stays.test").requests).toBe(2);
    expect(fleet.load.hosts.get("paid.test").requests).toBe(1);
    const id = endpointId(fleet.urlOf(fleet.endpoints[0]));
    expect((await readProbeRecords(suite.database.orm, [id])).get(id).history).toMatchObject([{ probeCount: 1 }]);
  });

  test("the second try waits 5 s, or as long as Retry-After asks", async () => {
    const { fleet } = await fleetFor(suite, [{ ...one("asks", "busy"), retryAfter: "7" }, one("silent", "busy")]);
    await probeDue(suite.database, fleet.sweepOptions);
    const waitOf = (name) =>
      fleet.requests
        .filter(({ host }) => host === name)
        .map(({ at }) => at)
        .reduce((first, second) => second - first);
    expect(waitOf("asks.test")).toBeGreaterThanOrEqual(7000);
    expect(waitOf("silent.test")).toBeGreaterThanOrEqual(5000);
  });

  test("a second try does not wait for the rest of its host's endpoints", async () => {
    const { fleet, sweep } = await fleetFor(suite, many("fails", 12, "broken"));
    await sweep();
    const paths = fleet.requests.map(({ path }) => path);
    expect(paths).toHaveLength(24);
    expect(paths.lastIndexOf(paths[0])).toBeLessThan(6);
  });

  test("Retry-After holds back the whole host, but not for ever", async () => {
    const { fleet, sweep } = await fleetFor(
      suite,
      many("tired", 6, "busy").map((each) => ({ ...each, retryAfter: "1" })),
    );
    await sweep();
    const [first, second, third] = fleet.requests.map(({ at }) => at);
    expect(Math.min(second - first, third - second)).toBeGreaterThanOrEqual(1000);
    expect(await recordedOutcomes(suite.database)).toEqual(fleet.expected());
  });

  test("a host that copes rises to 4 at once, and one that fails stays at 1", async () => {
    const { fleet, sweep } = await fleetFor(suite, [...many("copes", 12, "paid"), ...many("fails", 3, "broken")], {
      latencyMs: 900,
      steady: true,
    });
    await sweep();
    expect(fleet.load.hosts.get("copes.test").mostAtOnce).toBe(4);
    expect(fleet.load.hosts.get("fails.test").mostAtOnce).toBe(1);
    expect(fleet.load.breaches).toEqual([]);
  });

  test("a domain of many hosts gets 32 at once", async () => {
    const hosts = Array.from({ length: 70 }, (_, number) => one(`app${number}.platform`, "paid"));
    const { fleet, sweep } = await fleetFor(suite, hosts, { latencyMs: 2000, steady: true });
    await sweep();
    expect(fleet.load.domains.get("platform.test").mostAtOnce).toBe(32);
  });

  test("a host to which many others redirect is held to the same limits", async () => {
    const moved = Array.from({ length: 12 }, (_, number) => ({
      ...one(`old${number}`, "paid"),
      path: `/${number}`,
      movedTo: "hub.test",
    }));
    const { fleet, sweep } = await fleetFor(suite, moved, { latencyMs: 600, steady: true });
    await sweep();
    expect(await recordedOutcomes(suite.database)).toEqual(fleet.expected());
    expect(fleet.load.hosts.get("hub.test").requests).toBe(12);
    expect(fleet.load.breaches).toEqual([]);
  });

  test("a host to which many others redirect has few sessions open at once", async () => {
    const moved = many("old", 16, "sessions").map((each, number) => ({
      ...each,
      host: `old${number}.test`,
      movedTo: "hub.test",
    }));
    const { fleet, sweep } = await fleetFor(suite, moved);
    await sweep();
    const methods = fleet.requests.filter(({ host }) => host === "hub.test").map(({ method }) => method);
    const openedFirst = methods.slice(0, methods.indexOf("DELETE")).filter((method) => method === "initialize");
    expect(openedFirst.length).toBeLessThanOrEqual(8);
    expect(await recordedOutcomes(suite.database)).toEqual(fleet.expected());
  });
});
