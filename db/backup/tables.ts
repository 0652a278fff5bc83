import { readdirSync, readFileSync } from "node:fs";
import { type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import type { Queryable } from "@/db/connect";
import { packagePath } from "@/db/package-root";

/** They name running processes, which mean nothing elsewhere. */
const LEFT_OUT = ["leases", "visits"];
/** A service that has only been started fills these, so they alone are not data. */
const BOOKKEEPING = ["clock", "mirror", "lanes", "schedule", "sweep"];

const snapshotSchema = z.object({ tables: z.record(z.string(), z.object({ name: z.string() })) });

/**
 * The tables after the first `level` migrations, or after all. They come from that migration's own description of
 * the schema, so that a new table cannot be forgotten.
 */
export function schemaTables(level?: number): string[] {
  const snapshots = readdirSync(packagePath("drizzle/meta")).filter((name) => name.endsWith("_snapshot.json"));
  const last = packagePath("drizzle/meta", ...snapshots.sort().slice(0, level).slice(-1));
  const { tables } = snapshotSchema.parse(JSON.parse(readFileSync(last, "utf8")));
  return Object.values(tables).map(({ name }) => name);
}

export function backedUpTables(level?: number): string[] {
  return schemaTables(level).filter((name) => !LEFT_OUT.includes(name));
}

export function tableList(tables: string[]): SQL {
  return sql.join(
    tables.map((table) => sql.identifier(table)),
    sql`, `,
  );
}

export async function holdsData(orm: Queryable): Promise<boolean> {
  const tests = backedUpTables()
    .filter((table) => !BOOKKEEPING.includes(table))
    .map((table) => sql`exists (select from ${sql.identifier(table)})`);
  const [row] = await orm.execute<{ found: boolean }>(sql`select ${sql.join(tests, sql` or `)} as found`);
  return row?.found === true;
}
