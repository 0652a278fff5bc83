import { max } from "drizzle-orm";
import { inserting, isAnyOf, type Statement, upserting } from "@/db/bulk";
import type { Queryable } from "@/db/connect";
import { documents, entries, packages, remotes } from "@/db/schema/mirror";
import { endpoints } from "@/db/schema/probes";
import type { DocumentFacts } from "@/lib/census/summary";
import { type Classified, classify } from "@/lib/classify";
import { describeEndpoint, endpointId } from "@/lib/endpoint";
import { type Entry, haveSameDocument } from "@/lib/entry";
import type { Documents } from "@/lib/version-states";

export async function lastDocumentId(orm: Queryable): Promise<number> {
  const [last] = await orm.select({ id: max(documents.id) }).from(documents);
  return last?.id ?? 0;
}

/** The documents that one batch reads and adds. Its writer holds the mirror's lease, so it numbers them itself. */
export class DocumentBatch implements Documents {
  readonly #added = new Map<number, Classified>();
  readonly #facts = new Map<number, DocumentFacts>();
  readonly #storedRaw = new Map<number, string>();
  readonly #newRaw = new Map<number, string>();

  constructor(public lastId: number) {}

  /** Loads the stored documents that `holds` may be asked about. */
  async loadRaw(orm: Queryable, ids: number[]): Promise<void> {
    if (ids.length === 0) return;
    for (const row of await orm.select().from(entries).where(isAnyOf(entries.documentId, ids))) {
      this.#storedRaw.set(row.documentId, row.raw);
    }
  }

  add(entry: Entry): number {
    const id = ++this.lastId;
    const classified = classify(entry.server);
    this.#added.set(id, classified);
    this.#facts.set(id, { ...classified.document, remotes: classified.remotes });
    this.#newRaw.set(id, entry.raw);
    return id;
  }

  holds(id: number, entry: Entry): boolean {
    const raw = this.#newRaw.get(id) ?? this.#storedRaw.get(id);
    return raw !== undefined && haveSameDocument(raw, entry.raw);
  }

  refresh(id: number, entry: Entry): void {
    this.#newRaw.set(id, entry.raw);
  }

  async loadFacts(orm: Queryable, ids: number[]): Promise<void> {
    const missing = ids.filter((id) => !this.#facts.has(id));
    if (missing.length === 0) return;
    for (const row of await orm.select().from(documents).where(isAnyOf(documents.id, missing))) {
      this.#facts.set(row.id, { ...row, remotes: [] });
    }
    const declared = orm.select().from(remotes).where(isAnyOf(remotes.documentId, missing)).orderBy(remotes.position);
    for (const row of await declared) this.factsOf(row.documentId).remotes.push(row);
  }

  factsOf(id: number): DocumentFacts {
    const facts = this.#facts.get(id);
    if (!facts) throw new Error(`Document ${id} is missing from the database`);
    return facts;
  }

  statements(): Statement[] {
    const added = [...this.#added];
    const raws = [...this.#newRaw].map(([documentId, raw]) => ({ documentId, raw }));
    const urls = new Set(added.flatMap(([, each]) => each.remotes.flatMap((remote) => remote.url ?? [])));
    const ids = new Map([...urls].map((url) => [url, endpointId(url)]));

    const described = added.map(([id, each]) => ({ id, ...each.document }));
    const packaged = added.flatMap(([documentId, each]) => each.packages.map((row) => ({ documentId, ...row })));
    const remote = added.flatMap(([documentId, each]) =>
      each.remotes.map((row) => ({ documentId, endpointId: (row.url !== null && ids.get(row.url)) || null, ...row })),
    );
    const addresses = [...ids].map(([url, id]) => ({ id, url, ...describeEndpoint(url), generation: 0 }));
    const isNew = (row: { documentId: number }): boolean => this.#added.has(row.documentId);
    const refreshed = raws.filter((row) => !isNew(row));
    return [
      inserting(documents, described),
      inserting(entries, raws.filter(isNew)),
      upserting(entries, [entries.documentId], refreshed),
      inserting(packages, packaged),
      inserting(remotes, remote),
      inserting(endpoints, addresses, { skipKnown: true }),
    ];
  }
}
