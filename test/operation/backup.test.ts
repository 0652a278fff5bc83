import { createWriteStream, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync, gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, test } from "vitest";
import { restoreBackup } from "@/db/backup/restore";
import { backedUpTables, holdsData } from "@/db/backup/tables";
import { writeBackup } from "@/db/backup/write";
import { clock } from "@/db/schema/clock";
import { optOuts } from "@/db/schema/probes";
import { DATASETS } from "@/lib/datasets/catalog";
import { generateEntries } from "@/test/lab/generate";
import { seededRandom } from "@/test/lab/generate-random";
import { fillProbeHistory } from "@/test/lab/probe-history";
import { loadEntries } from "@/test/lab/registry-load";
import { runCli, startCli } from "@/test/support/cli";
import { killEngine } from "@/test/support/database";
import { describeEngines, freshDatabase, freshPlace, suiteDatabase } from "@/test/support/engines";
import { describeWithPostgres } from "@/test/support/needs";

const AWKWARD = 'nul \0, half a pair \ud83d, "quotes", \\, {braces}, \r\n and \u2028 😀';
const folder = mkdtempSync(join(tmpdir(), "mcp-survey-backup-"));
const backup = join(folder, "survey.backup");
const source = suiteDatabase("embedded", { keepRows: true });
let original = null;

/** Every row of every table in PostgreSQL's own spelling, which owes nothing to the backup's format. */
async function contentsOf({ sql }) {
  const contents = {};
  for (const table of backedUpTables()) {
    const row = table === "clock" ? sql`generation` : sql`whole`;
    const [{ digest }] = await sql`
      select count(*) || ' ' || md5(coalesce(string_agg(${row}::text, '' order by ${row}::text collate "C"), '')) as digest
      from ${sql(table)} whole`;
    contents[table] = digest;
  }
  return contents;
}

beforeAll(async () => {
  const entries = [...generateEntries({ seed: 7, versions: 1500 })];
  entries[0].server.description = AWKWARD;
  await loadEntries(source.database, entries);
  await fillProbeHistory(source.database, { days: 5, seed: 7 });
  await source.database.orm.insert(optOuts).values({ name: AWKWARD, addedAt: 1_790_000_000_123_456 });
  original = await contentsOf(source.database);
  expect(await runCli(["backup", backup], source)).toMatchObject({ code: 0, stdout: "" });
});
afterAll(() => rmSync(folder, { recursive: true }));

test("the schema has nothing that a table-by-table restore would get wrong", async () => {
  const { sql } = source.database;
  const found = await sql`
    select sequencename as name from pg_sequences where schemaname = 'public'
    union all select conname from pg_constraint where contype = 'f' and connamespace = 'public'::regnamespace
      and array[conrelid, confrelid]::regclass[]::text[] && string_to_array(${backedUpTables().join()}, ',')
    union all select typname from pg_type where typtype <> 'c' and typcategory <> 'A' and typnamespace = 'public'::regnamespace
    union all select proname from pg_proc where pronamespace = 'public'::regnamespace
    union all select relname from pg_class where relkind in ('v', 'm') and relnamespace = 'public'::regnamespace
    union all select column_name from information_schema.columns where table_schema = 'public' and data_type = 'bytea'`;
  expect([...found]).toEqual([]);
});

describeEngines("restoring the embedded engine's backup", (engine) => {
  const target = suiteDatabase(engine);

  test("every row comes back exact, and its own backup leads back again", async () => {
    expect(await runCli(["restore", backup], target)).toMatchObject({ code: 0 });
    expect(await contentsOf(target.database)).toEqual(original);
    const epochOf = async ({ database }) => (await database.orm.select().from(clock))[0].epoch;
    expect(await epochOf(target)).not.toBe(await epochOf(source));

    const second = join(folder, `${engine}.backup`);
    expect(await runCli(["backup", second], target)).toMatchObject({ code: 0 });
    const { database } = await freshDatabase("embedded");
    await restoreBackup(database, second);
    expect(await contentsOf(database)).toEqual(original);
  });

  test("a database that holds data is refused, and keeps it", async () => {
    await target.database.orm.insert(optOuts).values({ name: "example.test", addedAt: 1 });
    const before = await contentsOf(target.database);
    expect(await runCli(["restore", backup], target)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/already holds data/),
    });
    expect(await contentsOf(target.database)).toEqual(before);
  });

  test("a backup taken during writes shows one moment", async () => {
    const { database } = target;
    await restoreBackup(database, backup);
    const during = join(folder, `during-${engine}.backup`);
    let writing = null;
    const onProgress = () => {
      writing ??= database.sql.unsafe("delete from versions; delete from servers; delete from opt_outs").execute();
    };
    await writeBackup(database, createWriteStream(during), { onProgress });
    await writing;
    await target.empty();
    await restoreBackup(database, during);
    expect(await contentsOf(database)).toEqual(original);
  });

  test("after kill -9 at random moments it is all there or not at all, and the next run ends exact", async () => {
    const random = seededRandom(engine);
    const { database, settings } = target;
    const startedAt = performance.now();
    await runCli(["restore", backup], target);
    const duration = performance.now() - startedAt;

    for (let round = 0; round < 4; round++) {
      await target.empty();
      const restore = startCli(["restore", backup], target);
      await sleep((duration * (30 + random.below(70))) / 100);
      if (engine === "embedded" && round % 2) killEngine(settings.dataDir);
      else restore.child.kill("SIGKILL");
      const { code } = await restore.ended;
      await expect.poll(() => database.sql`select 1`.then(() => "up")).toBe("up");
      // It may have committed just before it died, in which case the next run is refused.
      if (code !== 0)
        await restoreBackup(database, backup).catch(({ message }) => expect(message).toMatch(/already holds/));
      expect(await contentsOf(database)).toEqual(original);
    }
  });

  test("a file that has lost a line of rows restores nothing", async () => {
    const lines = gunzipSync(readFileSync(backup)).toString().split("\n");
    const short = join(folder, "short.backup");
    writeFileSync(
      short,
      gzipSync(
        lines
          .toSpliced(
            lines.findLastIndex((line) => line.startsWith("[")),
            1,
          )
          .join("\n"),
      ),
    );
    await expect(restoreBackup(target.database, short)).rejects.toThrow(/it has \d+ of its \d+ rows/);
    expect(await holdsData(target.database.orm)).toBe(false);
  });
});

describeWithPostgres("the move from the embedded engine to PostgreSQL", () => {
  test("every export is identical", async () => {
    const target = await freshDatabase("postgres");
    await restoreBackup(target.database, backup);
    for (const dataset of Object.keys(DATASETS)) {
      const [before, after] = await Promise.all([source, target].map((place) => runCli(["export", dataset], place)));
      expect(before.stdout.split("\n").length, dataset).toBeGreaterThan(3);
      expect(after, dataset).toEqual(before);
    }
  });
});

describeWithPostgres("a backup that meets a TRUNCATE", () => {
  test("has all of that transaction or none of it", async () => {
    const { database, empty } = await freshDatabase("postgres");
    const { sql } = database;
    await sql`insert into sightings (name, version) values ('seen', '1')`;
    await database.orm.insert(optOuts).values({ name: "before", addedAt: 1 });
    const file = join(folder, "truncated.backup");
    let backingUp = null;
    await sql.begin(async (transaction) => {
      await transaction.unsafe("truncate sightings; update opt_outs set name = 'after'");
      backingUp = writeBackup(database, createWriteStream(file));
      const waiting = () => sql`select from pg_locks where not granted and relation = 'sightings'::regclass`;
      await expect.poll(async () => (await waiting()).length).toBe(1);
    });
    await backingUp;
    await empty();
    await restoreBackup(database, file);
    expect([...(await sql`select name from opt_outs union all select name from sightings`)]).toEqual([
      { name: "after" },
    ]);
  });
});

const edited = (edit) => (bytes) => gzipSync(edit(gunzipSync(bytes).toString()));

test.each([
  ["cut short", (bytes) => bytes.subarray(0, bytes.length - 5), /cut short/],
  ["without its last line", edited((text) => text.replace(/\{"total_rows.*\n$/, "")), /cut short/],
  [
    "with one bit changed",
    (bytes) => bytes.map((byte, at) => (at === bytes.length - 5000 ? byte ^ 1 : byte)),
    /damaged/,
  ],
  ["from a newer release", edited((text) => text.replace('"migrations":[', '"migrations":["new",')), /newer release/],
  [
    "that names a foreign table",
    edited((text) => text.replace('{"table":"servers"}', '{"table":"pg_class"}')),
    /no table/,
  ],
  ["that is a registry dump", () => gzipSync('{"server":{}}\n'), /use `import`/],
  ["that is plain text", () => "hello", /not a backup/],
])("a file %s is refused before any database is opened", async (_, spoil, message) => {
  const place = await freshPlace("embedded");
  const file = join(folder, "spoiled");
  writeFileSync(file, spoil(readFileSync(backup)));
  expect(await runCli(["restore", file], place)).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  expect(readdirSync(place.settings.dataDir)).toEqual([]);
});

test("a backup of the wrong, empty database leaves the earlier file alone", async () => {
  const before = readFileSync(backup);
  const result = await runCli(["backup", backup], await freshPlace("embedded"));
  expect(result).toMatchObject({ code: 1, stderr: expect.stringMatching(/holds no data/) });
  expect(readFileSync(backup).equals(before)).toBe(true);
  expect(readdirSync(folder).filter((name) => name.endsWith(".partial"))).toEqual([]);
});
