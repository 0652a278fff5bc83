import { expect, test } from "vitest";
import { planLatencies } from "../lab/fleet-plan";

const addresses = Array.from({ length: 40_000 }, (_, number) => `mcp.large0.test/s${number}/mcp`);

test("two clients that call in different orders meet the same delays", () => {
  const [deep, broad] = [planLatencies(1, 330), planLatencies(1, 330)];
  const byEndpoint = addresses.map((address) => [deep(address), deep(address)]);
  const [firsts, seconds] = [0, 1].map(() => addresses.toReversed().map(broad).reverse());
  expect(firsts.map((first, place) => [first, seconds[place]])).toEqual(byEndpoint);
  expect(firsts).not.toEqual(seconds);
  expect(addresses.map(planLatencies(2, 330))).not.toEqual(firsts);
});

test("the delays have the median asked for, and a 90th percentile of 3.3 times that", () => {
  const delays = addresses.map(planLatencies(1, 330)).sort((a, b) => a - b);
  expect(delays[20_000] / 330).toBeCloseTo(1, 1);
  expect(delays[36_000] / 330 / 3.3).toBeCloseTo(1, 1);
});
