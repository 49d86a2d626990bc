import { Download, ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink, buttonClass } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { type AuditFilter, auditFilter, withQuery } from "@/lib/insight/audit/filter";
import { type FilterChoices, filterChoices, listAudit } from "@/lib/insight/audit/service";
import { parseInput } from "@/lib/platform/http/body";
import type { Context } from "@/lib/platform/runtime/context";
import { orBadQuery } from "./bad-query";
import { EntryRow } from "./entry-row";
import { FilterBar, type FilterSelect } from "./filter-bar";

const PAGE_SIZE = 50;

interface AuditLogProps {
  context: Context;
  path: string;
  query: URLSearchParams;
  /** The filters that this page stands for. */
  fixed?: AuditFilter;
}

function selectsFor({ apps, actors, kinds }: FilterChoices): FilterSelect[] {
  const kindChoices = kinds.map((value) => ({ value, label: value.charAt(0).toUpperCase() + value.slice(1) }));
  const outcomeChoices = [
    { value: "ok", label: "Done" },
    { value: "refused", label: "Refused" },
    { value: "failed", label: "Failed" },
  ];
  return [
    { name: "actor", label: "Person", any: "Anyone", choices: actors },
    { name: "app", label: "App", any: "Any app", choices: apps },
    { name: "kind", label: "Kind", any: "Any kind", choices: kindChoices },
    { name: "outcome", label: "Outcome", any: "Any outcome", choices: outcomeChoices },
  ];
}

async function renderLog({ context, path, query, fixed = {} }: AuditLogProps): Promise<ReactNode> {
  const chosen = parseInput(auditFilter, Object.fromEntries(query));
  const filter = { ...chosen, ...fixed };
  const cursor = query.get("cursor") ?? undefined;
  const { items, next } = await listAudit(context, { ...filter, cursor, limit: PAGE_SIZE });
  const selects = selectsFor(await filterChoices(context, fixed.app)).filter(({ name }) => !(name in fixed));
  const filtered = Object.values(chosen).some(Boolean);
  return (
    <>
      <FilterBar path={path} selects={selects} values={chosen} clearHref={filtered ? path : undefined} />
      <Card>
        <div className="flex flex-wrap items-center gap-2 border-b bg-subtle px-4 py-2">
          <span className="flex-1 text-fg-muted text-xs">Newest first</span>
          {Object.entries({ csv: "CSV", jsonl: "JSON Lines" }).map(([format, label]) => (
            <a
              key={format}
              href={withQuery("/api/v1/audit/export", { ...filter, format })}
              className={buttonClass({ size: "sm" })}
            >
              <Download aria-hidden /> {label}
            </a>
          ))}
        </div>
        {items.length > 0 ? (
          <ol aria-label="Audit entries" className="divide-y">
            {items.map((entry) => (
              <EntryRow key={entry.seq} entry={entry} />
            ))}
          </ol>
        ) : (
          <EmptyState icon={<ScrollText />} title={filtered ? "No entries match" : "Nothing is recorded yet"}>
            {filtered
              ? "Widen the period or clear a filter."
              : "Sign-ins, reviews and state changes appear here as they happen."}
          </EmptyState>
        )}
      </Card>
      <nav aria-label="Pages" className="mt-4 flex justify-center gap-2">
        {cursor && <ButtonLink href={withQuery(path, chosen)}>Newest</ButtonLink>}
        {next && <ButtonLink href={withQuery(path, { ...chosen, cursor: next })}>Older</ButtonLink>}
      </nav>
    </>
  );
}

export function AuditLog(props: AuditLogProps): Promise<ReactNode> {
  return orBadQuery(props.path, renderLog(props));
}
