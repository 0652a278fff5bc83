import type { Metadata } from "next";
import { headers } from "next/headers";
import type { ReactNode } from "react";
import { FilterChips } from "@/app/_frame/filter-chips";
import { Notices } from "@/app/_frame/notices";
import { type PageContext, type PageProps, withView } from "@/app/_frame/with-view";
import { createScope, speaksFor } from "@/lib/charts/scope";
import { citation } from "@/lib/citation";
import { valuesOf } from "@/lib/closed-set";
import { DATASETS } from "@/lib/datasets/catalog";
import { recipes } from "@/lib/datasets/recipes";
import { DatasetEntry } from "./datasets";
import { Prose, Section } from "./prose";
import { Api, BadgeHelp, Files, Filters, Joins } from "./reference";

export const metadata: Metadata = { title: "Data and API" };

const CONTENTS = {
  recipes: "Recipes",
  joins: "Joins",
  formats: "Formats",
  filters: "Filters",
  api: "API",
  cite: "Licence and citation",
  badge: "Badge",
};

export default async function Page(props: PageProps): Promise<ReactNode> {
  const site = await ownOrigin();
  return withView(props, "/data", [], (context) => (
    <>
      <header className="flex flex-col gap-2">
        <h1>Data and API</h1>
        <p className="max-w-3xl">
          Every row behind the figures, for any filter and any past date. The official registry's data is CC0.
        </p>
        <nav aria-label="This page" className="flex flex-wrap gap-1.5">
          {Object.entries(CONTENTS).map(([id, label]) => (
            <a key={id} href={`#${id}`} className="chip">
              {label}
            </a>
          ))}
        </nav>
      </header>
      <Notices context={context} probes />
      <FilterChips context={context} />
      <Section id="datasets" title="Datasets">
        {valuesOf(DATASETS).map((name) => (
          <DatasetEntry key={name} name={name} context={context} />
        ))}
      </Section>
      <Recipes site={site} />
      <Joins />
      <Files />
      <Filters site={site} />
      <Api site={site} />
      <div className="grid gap-5 lg:grid-cols-2">
        <Citing context={context} />
        <BadgeHelp site={site} />
      </div>
    </>
  ));
}

/** As the reader reached us, so that the examples run as they are. */
async function ownOrigin(): Promise<string> {
  const given = await headers();
  const scheme = given.get("x-forwarded-proto")?.startsWith("https") ? "https" : "http";
  const [host = ""] = /^[\w.:[\]-]*/.exec(given.get("x-forwarded-host") ?? given.get("host") ?? "") ?? [];
  return `${scheme}://${host}`;
}

function Recipes({ site }: { site: string }): ReactNode {
  return (
    <Section id="recipes" title="Recipes">
      <div className="grid gap-4 lg:grid-cols-2">
        {Object.entries(recipes(site)).map(([id, { label, question, setup, code }]) => (
          <div key={id} data-recipe={id} className="flex min-w-0 flex-col gap-2">
            <h3>
              {label} <span className="font-normal text-muted">· {question}</span>
            </h3>
            {setup && <pre>{setup}</pre>}
            <pre className="grow">{code}</pre>
          </div>
        ))}
        <div className="flex min-w-0 flex-col gap-2">
          <h3>Excel</h3>
          <p>
            <Prose text="Open the CSV. To keep a version such as `1.10` from turning into a number, load it with Data, From Text/CSV, and set that column to text." />
          </p>
        </div>
      </div>
    </Section>
  );
}

function Citing({ context: { census, view } }: { context: PageContext }): ReactNode {
  const currentAt = speaksFor(createScope(census, view, null), "registry");
  return (
    <Section id="cite" title="Licence and citation">
      <p>
        The official registry dedicates its data to the public domain under{" "}
        <a href="https://creativecommons.org/publicdomain/zero/1.0/">CC0 1.0</a>.{" "}
        <Prose text="Cite a download with its `as_of`, and a reviewer gets the same file a year later. To archive everything, run `mcp-survey bundle DIR`: it writes one snapshot with the raw entries, the headline figures and checksums." />
      </p>
      {currentAt !== null && <pre>{citation({ currentAt, registryUrl: census.mirror.registryUrl }).text}</pre>}
    </Section>
  );
}
