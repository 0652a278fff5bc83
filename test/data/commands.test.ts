import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { beforeAll, describe, expect, test } from "vitest";
import { intoEmptyFolder, writeBundle } from "@/cli/bundle-files";
import { readHeadline } from "@/db/headline";
import { packagePath } from "@/db/package-root";
import { mirror } from "@/db/schema/mirror";
import { sweep } from "@/db/schema/probes";
import { DAY } from "@/lib/instant";
import { OFFICIAL_REGISTRY } from "@/lib/product";
import { EVERYTHING } from "@/lib/view";
import { loadEntries } from "../lab/registry-load";
import { RegistryModel } from "../lab/registry-model";
import { official } from "../lab/registry-rules";
import { scratchFolder } from "../mirror/support";
import { runCli, startProgram } from "../support/cli";
import { describeEngines, suiteDatabase } from "../support/engines";
import { fillSample, jsonLines, rowsOf, someEntries, UNTIL } from "./support";

const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
const readCsv = (...path) => parse(readFileSync(join(...path)), { bom: true, columns: true });

describe("export", () => {
  const place = suiteDatabase("embedded", { keepRows: true });
  beforeAll(() => fillSample(place.database, 1500));

  test("flags are the site's filters, and the extension of --out chooses the format", async () => {
    const out = join(scratchFolder(), "rows.jsonl");
    const flags = ["--transport", "sse", "--not-outcome", "open", "--as-of", "2026-01-10"];
    expect(await runCli(["export", "servers", ...flags, "--out", out], place)).toMatchObject({
      code: 0,
      stdout: "",
      stderr: "",
    });
    const expected = await rowsOf(place.database, "servers", "transport=sse&not_outcome=open&as_of=2026-01-10");
    expect(expected.length).toBeGreaterThan(0);
    expect(jsonLines(readFileSync(out, "utf8"))).toEqual(expected);
  });

  test("a reader that leaves early, as head does, is no failure", async () => {
    const script = `set -o pipefail; "$0" "$1" export versions | head -n 2`;
    const args = ["-c", script, process.execPath, packagePath("bin/mcp-survey.js")];
    const { code, stdout, stderr } = await startProgram("bash", args, place).ended;
    expect({ code, stderr, lines: stdout.split("\r\n").length }).toEqual({ code: 0, stderr: "", lines: 3 });
  });

  test.each([
    [["server"], /servers, versions/],
    [["servers", "--format", "xlsx"], /csv, jsonl, parquet/],
    [["servers", "--transport", "ws"], /streamable-http, sse/],
  ])("%j is refused with the allowed values", async (args, allowed) => {
    expect(await runCli(["export", ...args], place)).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(allowed),
    });
  });

  test("a date beyond the data is called partial on stderr", async () => {
    const { code, stderr } = await runCli(["export", "domains", "--as-of", "2026-06-01"], place);
    expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringMatching(/partial\. The data ends on/) });
  });

  test("a failure part of the way leaves the old file, and no other", async () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, "rows.csv"), "old");
    await place.database
      .sql`update documents set id = -id where id = (select document_id from versions order by name desc limit 1)`;
    const { code } = await runCli(["export", "versions", "--out", join(folder, "rows.csv")], place);
    expect(code).toBe(1);
    expect(readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"))).toEqual(["old"]);
    expect((await runCli(["bundle", join(folder, "bundle")], place)).code).toBe(1);
    expect(existsSync(join(folder, "bundle"))).toBe(false);
  });
});

describeEngines("bundle", (engine) => {
  const place = suiteDatabase(engine);
  const bundleInto = (folder, report = () => {}) =>
    intoEmptyFolder(folder, new AbortController().signal, (save) => writeBundle(place.database, save, report));

  test("its files match their checksums, and its raw entries import to the same registry figures", async () => {
    await fillSample(place.database, 300);
    const folder = join(scratchFolder(), "new", "bundle");
    expect(await runCli(["bundle", folder], place)).toMatchObject({ code: 0, stdout: "" });
    const { resources, ...about } = readJson(folder, "datapackage.json");
    expect(about).toMatchObject({
      partial: false,
      method_version: 1,
      crawl: { history: "whole" },
      sweep: { unfinished: false, probed: true },
      citation: expect.stringContaining("MCP Survey"),
    });
    expect([...resources.map(({ path }) => path), "README.md", "datapackage.json"].sort()).toEqual(
      readdirSync(folder).sort(),
    );
    for (const { path, hash, bytes, rows } of resources) {
      const content = readFileSync(join(folder, path));
      expect([hash, bytes]).toEqual([`sha256:${createHash("sha256").update(content).digest("hex")}`, content.length]);
      if (path.endsWith(".csv")) expect(readCsv(folder, path)).toHaveLength(rows);
    }
    expect(await runCli(["bundle", folder], place)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("not empty"),
    });

    const servers = await rowsOf(place.database, "servers");
    await place.empty();
    expect((await runCli(["import", join(folder, "entries.jsonl.gz")], place)).code).toBe(0);
    expect(await readHeadline(place.database, EVERYTHING)).toEqual({ ...readJson(folder, "stats.json"), probes: null });
    expect(await rowsOf(place.database, "servers")).toEqual(servers);
  });

  test("its figures, rows and entries agree while the mirror is being written", async () => {
    const model = new RegistryModel(someEntries(40));
    model.clock = () => UNTIL + DAY;
    await loadEntries(place.database, model.entries);
    let isBundling = true;
    const writing = (async () => {
      for (let turn = 0; isBundling && turn < 500; turn++) {
        model.publish({
          name: `test.busy/n${turn}`,
          version: "1.0.0",
          remotes: [{ type: "sse", url: `https://busy.test/${turn}` }],
        });
        await loadEntries(place.database, model.entries);
      }
    })();
    const totals = new Set();
    try {
      for (let round = 0; round < 3 || (totals.size < 2 && round < 30); round++) {
        const folder = scratchFolder();
        await bundleInto(folder);
        const stats = readJson(folder, "stats.json");
        for (const name of ["servers", "publishers", "endpoints", "domains"])
          expect(readCsv(folder, `${name}.csv`)).toHaveLength(stats[name]);
        const entries = jsonLines(gunzipSync(readFileSync(join(folder, "entries.jsonl.gz"))).toString());
        expect(readCsv(folder, "versions.csv")).toHaveLength(entries.length);
        totals.add(stats.servers);
      }
    } finally {
      isBundling = false;
      await writing;
    }
    expect(totals.size).toBeGreaterThan(1);
  });

  test("without history it is marked partial, and has no changes", async () => {
    await loadEntries(
      place.database,
      someEntries(400).filter((each) => official(each).isLatest),
    );
    const folder = scratchFolder();
    await bundleInto(folder);
    expect(readJson(folder, "datapackage.json")).toMatchObject({ partial: true, crawl: { history: "none" } });
    expect(readFileSync(join(folder, "README.md"), "utf8")).toContain("This snapshot is partial");
    expect(existsSync(join(folder, "changes.csv"))).toBe(false);
  });

  test("taken during a sweep, it says that the sweep is unfinished", async () => {
    await fillSample(place.database, 40);
    await place.database.orm.update(sweep).set({ startedAt: UNTIL });
    const folder = scratchFolder();
    await bundleInto(folder);
    expect(readJson(folder, "datapackage.json")).toMatchObject({ partial: true, sweep: { unfinished: true } });
  });

  test.each([
    ["the official registry", OFFICIAL_REGISTRY, ["CC0-1.0"]],
    ["a company's registry", "https://registry.company.test", undefined],
    ["a dump of unknown source", null, undefined],
  ])("only the official registry's data is labelled CC0: %s", async (_source, registryUrl, licences) => {
    await fillSample(place.database, 40);
    await place.database.orm.update(mirror).set({ registryUrl });
    const folder = scratchFolder();
    await bundleInto(folder);
    expect(readJson(folder, "datapackage.json").licenses?.map(({ name }) => name)).toEqual(licences);
  });

  test("an empty database is refused", async () => {
    await expect(bundleInto(scratchFolder())).rejects.toThrow(/nothing to bundle/);
  });
});
