import { Download, ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink, buttonClass } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { KINDS } from "@/lib/insight/audit/actions";
import { type AuditFilter, auditFilter, endsOf, withQuery } from "@/lib/insight/audit/filter";
import type { Choice } from "@/lib/insight/audit/logged";
import { APPROVAL } from "@/lib/insight/audit/queries";
import { listAudit } from "@/lib/insight/audit/service";
import { parseInput } from "@/lib/platform/http/body";
import type { Context } from "@/lib/platform/runtime/context";
import { ActiveFilters } from "./active-filters";
import { orBadQuery } from "./bad-query";
import type { PickerProps } from "./choice-picker";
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

const OUTCOMES = { ok: "Done", refused: "Refused", failed: "Failed" };

function kindLabel(kind: string): string {
  return kind === APPROVAL ? "Approvals" : kind.charAt(0).toUpperCase() + kind.slice(1);
}

/** The log may hold a kind that only an earlier release recorded. */
function selectsFor({ kind }: AuditFilter): FilterSelect[] {
  const kinds = [APPROVAL, ...KINDS, ...(kind ? [kind] : [])].map((value) => [value, kindLabel(value)]);
  return [
    { name: "kind", label: "Kind", any: "Any kind", choices: Object.fromEntries(kinds) },
    { name: "outcome", label: "Outcome", any: "Any outcome", choices: OUTCOMES },
  ];
}

function inWords(choice: Choice | undefined): string | undefined {
  return choice && [choice.label, choice.hint].filter(Boolean).join(", ");
}

async function renderLog({ context, path, query, fixed = {} }: AuditLogProps): Promise<ReactNode> {
  const chosen = parseInput(auditFilter, Object.fromEntries([...query].filter(([name]) => !(name in fixed))));
  const filter = { ...chosen, ...fixed };
  const cursor = query.get("cursor") ?? undefined;
  const { items, next, named } = await listAudit(context, { ...filter, cursor, limit: PAGE_SIZE });
  const pickers: PickerProps[] = [
    { of: "actor", label: "Person or token", any: "Anyone", chosen: named.actor?.label },
    { of: "app", label: "App", any: "Any app", chosen: named.app?.label },
  ];
  const words = {
    actor: inWords(named.actor),
    about: inWords(named.about),
    app: inWords(named.app),
    kind: chosen.kind && kindLabel(chosen.kind),
    outcome: chosen.outcome && OUTCOMES[chosen.outcome],
  };
  const filtered = Object.values(chosen).some(Boolean);
  return (
    <>
      <FilterBar
        path={path}
        values={chosen}
        ends={endsOf(chosen)}
        anyTime="Any time"
        pickers={pickers.filter(({ of }) => !(of in fixed))}
        selects={selectsFor(chosen)}
      />
      <ActiveFilters path={path} values={chosen} words={words} />
      <Card>
        <div className="flex flex-wrap items-center gap-2 border-b bg-subtle px-4 py-2">
          <span className="flex-1 text-fg-muted text-xs">Newest first. Times are in UTC.</span>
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
