"use client";

import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { ValueControl } from "@/components/masking/buttons";
import { namedSpot } from "@/components/masking/candidates";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { ValueTree } from "@/components/values/value-tree";
import type { DiffOpening, Listing } from "@/lib/core/diff-view/model";
import { ask } from "@/lib/core/diff-view/query";
import type { Shown } from "@/lib/core/terraform/value";
import { plural } from "@/lib/core/text/words";
import { useAnswer, useGrowing } from "./answers";
import { EntryList } from "./entry-list";
import { FoldButton, Waiting } from "./fold-button";
import type { Landmark } from "./outline";
import { useOpen } from "./use-open";
import { useView } from "./view-context";

const parts = [
  { name: "outputs", title: "Outputs", hint: "" },
  { name: "variable-changes", title: "Changed variables", hint: "" },
  { name: "invocation-changes", title: "Changed actions", hint: "" },
  {
    name: "invocations",
    title: "Actions",
    hint: "They run during the apply, and Terraform cannot say what they will do.",
  },
  { name: "deferred", title: "Deferred", hint: "Left for a later plan." },
  { name: "checks", title: "Failing checks", hint: "" },
  { name: "drift", title: "Changed outside Terraform", hint: "Found when Terraform refreshed the state." },
  {
    name: "other-drift",
    title: "Unrelated drift",
    hint: "Changed outside Terraform, with no effect on the planned changes.",
  },
  { name: "variables", title: "Variables", hint: "" },
] as const;

export type SidePart = (typeof parts)[number] & Landmark;

/** The parts after the resource changes that have something in them. */
export function sidePartsOf(opening: DiffOpening, listing: Listing, idPrefix: string): SidePart[] {
  const counts = {
    ...listing.sizes,
    checks: opening.failingChecks.total,
    variables: opening.variableCount,
    outputs: listing.sizes.outputs && opening.outputCount,
  };
  return parts
    .filter(({ name }) => counts[name] > 0)
    .map((part) => ({
      ...part,
      id: idPrefix + part.name,
      count: part.name.endsWith("-changes") ? undefined : counts[part.name],
    }));
}

function FailingChecks({ checks }: { checks: DiffOpening["failingChecks"] }): ReactNode {
  const { items, more, loading, error } = useGrowing(checks.items, (start) => ask("checks", { start }));
  return (
    <Card className="mb-3 divide-y">
      {items.map(({ address, status, problems }) => (
        <div key={address} className="wrap-anywhere space-y-1 px-3.5 py-2">
          <p className="flex items-center gap-2 font-mono font-semibold text-[13px]">
            <Badge tone="danger">{status}</Badge>
            {address}
          </p>
          <p className="whitespace-pre-wrap text-fg-muted empty:hidden">{problems.join("\n")}</p>
        </div>
      ))}
      {items.length < checks.total && (
        <FoldButton onClick={more} loading={loading} error={error}>
          {plural(checks.total - items.length, "more check")}
        </FoldButton>
      )}
    </Card>
  );
}

function Variables(): ReactNode {
  const { value, ...waiting } = useAnswer<Shown>(ask("variables"));
  return (
    <Card className="p-1">
      {value === undefined ? (
        <Waiting {...waiting} />
      ) : (
        <ValueTree
          value={value}
          renderAside={(path, leaf) => <ValueControl value={leaf} spot={namedSpot("var", path)} />}
        />
      )}
    </Card>
  );
}

export function SideSection({ part, opening }: { part: SidePart; opening: DiffOpening }): ReactNode {
  const { listing, arrival } = useView();
  const { id, name, title, hint, count } = part;
  const isAside = name === "variables" || name === "other-drift";
  const [open, toggle] = useOpen(!isAside, arrival?.section === name ? arrival.visit : undefined);
  return (
    <section id={id} aria-label={title} className="scroll-mt-[calc(var(--sticky-top)+12px)] pt-1">
      <div className="mb-2 flex flex-wrap items-baseline gap-x-3">
        <h2>
          <button
            type="button"
            aria-expanded={open}
            onClick={toggle}
            className="flex min-h-7 items-center gap-1.5 rounded font-semibold"
          >
            <ChevronRight aria-hidden className={clsx("size-3.5 self-center text-fg-muted", open && "rotate-90")} />
            {title} {count && <Badge>{count.toLocaleString("en")}</Badge>}
          </button>
        </h2>
        {hint && <p className="self-center text-fg-subtle text-xs">{hint}</p>}
      </div>
      {open && name === "checks" && <FailingChecks checks={opening.failingChecks} />}
      {open && name === "variables" && <Variables />}
      {open && name !== "checks" && name !== "variables" && <EntryList list={name} count={listing.sizes[name]} />}
    </section>
  );
}
