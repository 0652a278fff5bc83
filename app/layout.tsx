import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Navigation, SearchBox } from "@/app/_frame/navigation";
import { FILTER_NAMES } from "@/lib/filters";
import { PRODUCT_VERSION } from "@/lib/product";
import "./globals.css";

// There is no database at build time, and the demo's banner is decided at run time.
export const dynamic = "force-dynamic";

export const metadata: Metadata = {
  title: { default: "MCP Survey", template: "%s · MCP Survey" },
  description: "How the servers of the MCP registry are shipped, which transports they speak, and how many work.",
};

export default function Layout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en">
      <body>
        <header className="border-b border-line bg-card">
          <a href="#content" className="button absolute -top-20 left-2 focus:top-2">
            Skip to the content
          </a>
          {process.env.MCP_SURVEY_DEMO === "1" && (
            <p className="bg-warn px-4 py-1.5 text-center text-sm">
              <strong>Demo.</strong> This data is generated. It says nothing about the real registry.
            </p>
          )}
          <div className="wide flex flex-wrap items-center justify-between gap-x-4 gap-y-1 pt-3">
            <a href="/" className="flex h-9 items-center gap-2 text-lg font-bold tracking-tight text-ink no-underline">
              <span className="size-5 bg-[url(/icon.svg)]" />
              MCP Survey
            </a>
            <SearchBox filters={FILTER_NAMES} />
            <Navigation filters={FILTER_NAMES} />
          </div>
        </header>
        <main id="content" className="wide flex grow flex-col gap-5 py-6">
          {children}
        </main>
        <footer className="mt-6 border-t border-line py-6 text-sm text-muted">
          <div className="wide flex flex-wrap justify-between gap-x-8 gap-y-2">
            <p>
              MCP Survey {PRODUCT_VERSION} is independent. It is not affiliated with the official MCP registry, whose
              data is CC0.
            </p>
            <p className="flex gap-4">
              <a href="/method#cite">Cite</a>
              <a href="/data">Data and API</a>
              <a href="/method#opt-out">Opt out</a>
            </p>
          </div>
        </footer>
      </body>
    </html>
  );
}
