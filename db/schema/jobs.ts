import { boolean, integer, pgTable, text, timestamp, uuid } from "drizzle-orm/pg-core";

/** Who is doing what. Rows stand in for advisory locks, which the embedded engine grants to every client at once. */
export const leases = pgTable("leases", {
  name: text("name").primaryKey(),
  /** New for each taking, so that a holder who was replaced finds out. */
  token: uuid("token").notNull(),
  /** Equal for processes that can see each other's ids. */
  machine: text("machine").notNull(),
  pid: integer("pid").notNull(),
  /** By the database's clock, as the holders' clocks may differ. */
  heartbeatAt: timestamp("heartbeat_at", { withTimezone: true }).notNull().defaultNow(),
});

/** A worker's turn at a domain outside its own shards. It ends with the worker's lease at the latest. */
export const visits = pgTable("visits", {
  domain: text("domain").primaryKey(),
  shard: integer("shard").notNull(),
  worker: text("worker")
    .notNull()
    .references(() => leases.name, { onDelete: "cascade" }),
  /** No other worker has a request under way there, or will start one. */
  isGranted: boolean("is_granted").notNull().default(false),
  /** Another worker is waiting for the domain. */
  isWanted: boolean("is_wanted").notNull().default(false),
});

/** When each recurring task is next due. A time that has passed stays due, so a missed run is caught up, once. */
export const schedule = pgTable("schedule", {
  task: text("task").primaryKey(),
  dueAt: timestamp("due_at", { withTimezone: true }).notNull(),
  /** In a row. */
  failures: integer("failures").notNull().default(0),
});
