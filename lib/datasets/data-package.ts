import type { Headline } from "@/lib/census/headline";
import { type Citation, citation } from "@/lib/citation";
import { valuesOf } from "@/lib/closed-set";
import { LIST_SEPARATOR } from "@/lib/formats/csv";
import { formatDate, formatInstant, type Instant } from "@/lib/instant";
import { OFFICIAL_REGISTRY, PRODUCT_NAME, PRODUCT_VERSION } from "@/lib/product";
import { METHOD_VERSION } from "@/lib/verdict";
import { type DatasetName, dataset } from "./catalog";
import type { Column, ColumnType } from "./column";
import type { Progress } from "./standing";

// A bundle's description, as a Frictionless Data Package (version 1 of the specification).

export const ENTRIES_FILE = "entries.jsonl.gz";
export const STATS_FILE = "stats.json";

export interface SavedFile {
  path: string;
  bytes: number;
  sha256: string;
}

export interface BundleContents {
  progress: Progress;
  /** Some of it comes from an unfinished crawl or sweep, or lacks history. `notes` says which. */
  partial: boolean;
  notes: string[];
  headline: Headline;
  datasets: { name: DatasetName; rows: number; csv: SavedFile; parquet: SavedFile }[];
  entries: SavedFile;
  stats: SavedFile;
}

const FIELD_TYPES: Record<ColumnType, string> = {
  text: "string",
  integer: "integer",
  number: "number",
  boolean: "boolean",
  time: "datetime",
  list: "string",
};

const CC0 = { name: "CC0-1.0", title: "CC0 1.0 Universal", path: "https://creativecommons.org/publicdomain/zero/1.0/" };

export function dataPackage(contents: BundleContents): object {
  const { mirror, sweep, takenAt } = contents.progress;
  const cited = citationOf(contents);
  return {
    profile: "data-package",
    name: `${PRODUCT_NAME}-${formatDate(mirror.currentAt ?? takenAt)}`,
    title: cited.title,
    description: ["One snapshot of the registry's servers, their transports and probes.", ...contents.notes].join(" "),
    created: formatInstant(takenAt),
    // Another registry's terms are its own, and an imported dump could be of any registry.
    ...(mirror.registryUrl === OFFICIAL_REGISTRY && { licenses: [CC0] }),
    ...(mirror.registryUrl !== null && { sources: [{ title: "The MCP registry", path: mirror.registryUrl }] }),
    citation: cited.text,
    software: { name: PRODUCT_NAME, version: PRODUCT_VERSION },
    method_version: METHOD_VERSION,
    partial: contents.partial,
    notes: contents.notes,
    crawl: {
      current_at: timeOrNull(mirror.currentAt),
      ended_at: timeOrNull(mirror.syncedAt),
      latest_whole: mirror.latestWhole,
      history: mirror.history,
    },
    sweep: { unfinished: sweep.unfinished !== null, probed: contents.headline.probes !== null },
    resources: [
      ...contents.datasets.flatMap(({ name, rows, csv, parquet }) => [
        { ...resource(name, csv, dataset(name).meaning), ...table(name), rows },
        resource(`${name}-parquet`, parquet, `The rows of ${csv.path}, typed, with their text exact.`),
      ]),
      resource("entries", contents.entries, `Every version as the registry served it, for \`${PRODUCT_NAME} import\`.`),
      resource("stats", contents.stats, "The headline figures."),
    ],
  };
}

function resource(name: string, { path, bytes, sha256 }: SavedFile, description: string): object {
  return { name, profile: "data-resource", type: "file", path, description, bytes, hash: `sha256:${sha256}` };
}

function table(name: DatasetName): object {
  const { columns, key, joins } = dataset(name);
  const foreignKeys = joins
    .filter(({ loose }) => !loose)
    .map(({ to }) => ({ fields: dataset(to).key, reference: { resource: to, fields: dataset(to).key } }));
  return {
    profile: "tabular-data-resource",
    type: "table",
    format: "csv",
    mediatype: "text/csv",
    encoding: "utf-8",
    dialect: { delimiter: ",", quoteChar: '"', doubleQuote: true, skipInitialSpace: false },
    schema: {
      fields: Object.entries(columns).map(field),
      primaryKey: key,
      ...(foreignKeys.length > 0 && { foreignKeys }),
    },
  };
}

function field([name, { type, meaning, values, required }]: [string, Column]): object {
  // An empty list is an empty cell, which reads as missing.
  if (type === "list")
    return { name, type: FIELD_TYPES[type], description: `${meaning} Joined by "${LIST_SEPARATOR}".` };
  const constraints = { required, enum: values && valuesOf(values) };
  return { name, type: FIELD_TYPES[type], description: meaning, ...((required || values) && { constraints }) };
}

export function bundleReadme(contents: BundleContents): string {
  const { title, text, bibtex } = citationOf(contents);
  const files = [
    ...contents.datasets.map(({ name, csv, parquet }) => [`${csv.path}, ${parquet.path}`, dataset(name).meaning]),
    [ENTRIES_FILE, "Every version as the registry served it."],
    [STATS_FILE, "The headline figures."],
    [
      "datapackage.json",
      "Each column's meaning and type, each file's checksum, and the crawl's time and completeness.",
    ],
  ];
  return `${[
    `# ${title}`,
    ...(contents.partial ? [`**This snapshot is partial.** ${contents.notes.join(" ")}`] : []),
    ["| File | Holds |", "|---|---|", ...files.map((cells) => `| ${cells.join(" | ")} |`)].join("\n"),
    "In CSV, a cell that a spreadsheet would run as a formula has a leading apostrophe, and control characters are spelled out. Parquet keeps the text as it is.",
    "## Check it",
    `The second command needs an empty data folder. The third then prints the registry figures of ${STATS_FILE}.`,
    `\`\`\`sh\nfrictionless validate datapackage.json\n${PRODUCT_NAME} import ${ENTRIES_FILE} --data-dir check\n${PRODUCT_NAME} stats --json --data-dir check\n\`\`\``,
    "## Cite it",
    text,
    `\`\`\`bibtex\n${bibtex}\n\`\`\``,
  ].join("\n\n")}\n`;
}

function citationOf({ progress: { mirror, takenAt } }: BundleContents): Citation {
  return citation({ currentAt: mirror.currentAt ?? takenAt, registryUrl: mirror.registryUrl });
}

function timeOrNull(instant: Instant | null): string | null {
  return instant === null ? null : formatInstant(instant);
}
