"use client";

// A layout is not given the URL. These run on the server too, so they work without JavaScript.
import { usePathname, useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { HiddenFields } from "./hidden-fields";

const DASHBOARDS = [
  ["/", "Overview"],
  ["/transports", "Transports"],
  ["/protocol", "Protocol"],
  ["/reachability", "Reachability"],
  ["/origin", "Origin and auth"],
  ["/concentration", "Concentration"],
] as const;
const ROWS = /^\/(servers|endpoints|publishers|domains)(\/|$)/;

interface Props {
  filters: readonly string[];
}

/** The URL's filters, and those of its other parameters that are named. */
function useKept(filters: readonly string[], ...others: string[]): [string, string][] {
  return [...useSearchParams()].filter(
    ([key, value]) => value !== "" && (others.includes(key) || filters.includes(key.replace(/^(not|and)_/, ""))),
  );
}

export function Navigation({ filters }: Props): ReactNode {
  const path = usePathname();
  const forFigures = useKept(filters, "as_of", "unit", "from");
  const forRows = useKept(filters, "as_of");
  const link = (
    to: string,
    label: string,
    kept: string[][],
    isCurrent = `${path}/`.startsWith(`${to}/`),
  ): ReactNode => (
    <a
      key={to}
      href={kept.length === 0 ? to : `${to}?${new URLSearchParams(kept)}`}
      aria-current={isCurrent ? "page" : undefined}
      className="border-b-2 border-[transparent] py-1.5 text-sm font-medium text-muted no-underline hover:text-ink aria-[current]:border-link aria-[current]:text-ink sm:py-2.5"
    >
      {label}
    </a>
  );
  return (
    <nav aria-label="Site" className="flex w-full flex-wrap gap-x-4 sm:gap-x-6">
      {DASHBOARDS.map(([to, label]) => link(to, label, forFigures))}
      {link("/servers", "Servers", forRows, ROWS.test(path))}
      {link("/data", "Data", [])}
      {link("/method", "Method", forFigures)}
    </nav>
  );
}

export function SearchBox({ filters }: Props): ReactNode {
  const kept = useKept(filters, "as_of").filter(([key]) => key !== "q");
  // The lists have a search box of their own.
  if (/^\/(servers|endpoints|publishers|domains)$/.test(usePathname())) return null;
  return (
    <search className="w-40 grow sm:max-w-80">
      <form action="/servers" className="flex">
        <input
          type="search"
          name="q"
          aria-label="Search servers"
          placeholder="Search servers"
          className="field w-full"
        />
        <HiddenFields fields={kept} />
      </form>
    </search>
  );
}
