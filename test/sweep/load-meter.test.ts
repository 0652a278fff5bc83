import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { connect as connectTls } from "node:tls";
import { expect, onTestFinished, test, vi } from "vitest";
import { startFleet } from "../lab/fleet";
import { LoadMeter, leastTimeMs } from "../lab/fleet-load";
import { planFleet } from "../lab/fleet-plan";
import { one, until } from "./setting";

const stall = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

// The other tests and the benchmark take the fleet's word, so here it is shown to notice.
test("the fleet's meter reports each limit that is broken", async () => {
  const meter = new LoadMeter();
  onTestFinished(() => meter.close());
  meter.begin("new.test");
  meter.begin("known.test")(200);
  await sleep(110);
  meter.begin("new.test");
  for (let count = 0; count < 5; count++) meter.begin("known.test");
  for (let count = 0; count < 33; count++) meter.begin(`app${count}.platform.test`);
  await until(() => meter.breaches.some((breach) => breach.startsWith("platform.test")));
  expect(meter.breaches).toEqual(
    expect.arrayContaining(["new.test got 2 at once", "known.test got 5 at once", "platform.test got 33 at once"]),
  );
  await vi.waitFor(
    () => {
      meter.begin("hurried.test")(200);
      expect(meter.breaches).toContainEqual(expect.stringMatching(/hurried.test got requests \d+ ms apart/));
    },
    { interval: 1, timeout: 30_000 },
  );
});

test("a request that the meter sees late, because its own timers were busy, does not make the next one hurried", async () => {
  const meter = new LoadMeter();
  const server = createServer((socket) => socket.on("data", () => meter.begin("calm.test")(200)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const client = connect({ port: server.address().port, host: "127.0.0.1", noDelay: true });
  onTestFinished(() => {
    meter.close();
    client.destroy();
    server.close();
  });
  await once(client, "connect");
  for (let round = 0; round < 6; round++) {
    await setImmediate();
    client.write("request");
    const nextAt = performance.now() + 101;
    if (round % 2 === 0) {
      // With this timer overdue, and another set after it, Node 20 runs its timers twice without a poll between.
      const overdue = sleep(1);
      stall(60);
      await overdue;
      stall(3);
    }
    while (performance.now() < nextAt) await sleep(1);
  }
  expect(meter.hosts.get("calm.test").requests).toBeGreaterThan(1);
  expect(meter.breaches).toEqual([]);
});

test.each([
  ["has hung up on the first is no breach", true, []],
  ["still waits for the first is a breach", false, ["slow.test got 2 at once"]],
])("a second request from a client that %s", async (_, hangsUp, breaches) => {
  const fleet = await startFleet([one("slow", "hanging")]);
  onTestFinished(() => fleet.close());
  const { port } = new URL(fleet.urlOf(fleet.endpoints[0]));
  const options = { port: Number(port), host: "127.0.0.1", servername: "slow.test", ca: fleet.sweepOptions.ca };
  const [first, second] = [connectTls(options), connectTls(options)].map((socket) => socket.on("error", () => {}));
  await Promise.all([first, second].map((socket) => once(socket, "secureConnect")));
  const request = "GET /mcp HTTP/1.1\r\nHost: slow.test\r\n\r\n";
  first.write(request);
  await until(() => fleet.requests.length === 1);
  await sleep(110);
  if (hangsUp) first.destroy();
  second.write(request);
  await until(() => fleet.requests.length === 2);
  await sleep(110);
  expect(fleet.load.breaches).toEqual(breaches);
});

test("the benchmark's fleet is a tenth of the real one", () => {
  const sizes = new Map();
  for (const { host } of planFleet("any", 0.1)) sizes.set(host, (sizes.get(host) ?? 0) + 1);
  const sorted = [...sizes.values()].sort((a, b) => b - a);
  expect([sorted.reduce((a, b) => a + b), sorted.length, ...sorted.slice(0, 3)]).toEqual([2430, 1650, 236, 172, 110]);
});

test("the least time of a host's answers is set by the spacing when they are quick, and by the four slots when slow", () => {
  expect(leastTimeMs([10, 10, 10])).toBe(210);
  expect(leastTimeMs(Array(5).fill(1000))).toBe(2000);
});
