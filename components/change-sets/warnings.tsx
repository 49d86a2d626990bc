"use client";

import type { ReactNode } from "react";
import { UnknownAuthorNotes } from "@/components/reviews/authors";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { groupBy } from "@/lib/core/lists/group-by";
import { listed, plural } from "@/lib/core/text/words";
import { stillNeeded } from "@/lib/review/change-sets/still-needed";
import { changeSetPath } from "@/lib/review/membership/links";
import { outputsNamed } from "@/lib/review/plans/outdated";
import { useSet } from "./set-context";

/** Leads to the plans that have come since the page was opened. */
export function ShowLatest({ className }: { className?: string }): ReactNode {
  const { set, stamp } = useSet();
  return (
    <ButtonLink
      variant="primary"
      className={className}
      href={`${changeSetPath(set.id)}?at=${encodeURIComponent(stamp)}`}
    >
      Show the latest
    </ButtonLink>
  );
}

/** Says whether all is shown, or only what differs from what the reader reviewed. */
export function ViewNotice(): ReactNode {
  const { set, screen, behind } = useSet();
  const { view, shown, left } = screen;
  const path = changeSetPath(set.id);
  const gone =
    left.length > 0 &&
    `${listed(left)}, which you reviewed, no longer ${left.length > 1 ? "have plans" : "has a plan"} here.`;
  if (behind) {
    return (
      <Callout tone="warning" title="The plans have changed since you opened this page" actions={<ShowLatest />}>
        The findings and changes below are still those that you were reading.
      </Callout>
    );
  }
  if (view === "only") return gone && <Callout>{gone}</Callout>;
  if (view === "all") {
    return (
      <Callout
        actions={
          <ButtonLink size="sm" href={path}>
            Show only what differs
          </ButtonLink>
        }
      >
        This is everything, including what you have reviewed. {gone}
      </Callout>
    );
  }
  const same = shown.filter(({ reviewed }) => reviewed).length;
  return (
    <Callout
      title="Showing only what differs from what you reviewed"
      actions={
        <ButtonLink size="sm" href={`${path}?view=all`}>
          Show everything
        </ButtonLink>
      }
    >
      {same > 0 && `${plural(same, "app plans", "apps plan")} exactly what you reviewed. `}
      Totals and high findings are for everything. {gone}
    </Callout>
  );
}

function StaleWarning(): ReactNode {
  const { plans, named } = useSet();
  const threats = plans.flatMap(({ id, goesStale }) => goesStale.map((threat) => ({ ...threat, reader: id })));
  if (threats.length === 0) return null;
  return (
    <Callout tone="warning" title="Some plans will have to be made again">
      {Array.from(
        groupBy(threats, ({ plan }) => plan),
        ([upstream, same]) => (
          <p key={upstream}>
            Applying {named([upstream])} changes {outputsNamed([...new Set(same.flatMap(({ outputs }) => outputs))])},
            which {named(same.map(({ reader }) => reader))} may have read.
          </p>
        ),
      )}
      <p className="text-fg-muted">A new plan that is identical keeps its approval. One that differs needs another.</p>
    </Callout>
  );
}

/** What applying one app does to the others in the set. */
export function KnockOnWarnings(): ReactNode {
  const sentences = stillNeeded(useSet().plans);
  return (
    <>
      {sentences.length > 0 && (
        <Callout tone="warning" title="Destroyed while still needed">
          {sentences.map((sentence) => (
            <p key={sentence}>{sentence}</p>
          ))}
        </Callout>
      )}
      <StaleWarning />
    </>
  );
}

export function AuthorWarnings({ plain }: { plain?: boolean }): ReactNode {
  const { set, plans, unknownAuthors, reader } = useSet();
  if (set.status === "closed" || set.status === "applied" || plans.every(({ noChanges }) => noChanges)) return null;
  return <UnknownAuthorNotes unknown={unknownAuthors} isAdmin={reader.isAdmin} plain={plain} />;
}

export function Warnings(): ReactNode {
  return (
    <>
      <KnockOnWarnings />
      <AuthorWarnings />
    </>
  );
}
