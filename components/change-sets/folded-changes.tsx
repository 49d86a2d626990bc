"use client";

import { Equal } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useMemo, useRef, useState } from "react";
import { useDiffKeys } from "@/components/diff/use-diff-keys";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { revealInvisible } from "@/lib/core/diff-view/text";
import { plural } from "@/lib/core/text/words";
import { CHANGES_AT_FIRST } from "@/lib/insight/change-sets/model";
import { FoldedChangeCard } from "./folded-change";
import { placeThreads } from "./placement";
import { useSet } from "./set-context";

function NothingToShow(): ReactNode {
  const {
    state: { set },
    shown,
    view,
  } = useSet().screen;
  const [title, why] =
    shown.length === 0
      ? [
          "No plans",
          set.complete ? "The pipeline found nothing to plan." : "They show here as the pipeline submits them.",
        ]
      : view === "since"
        ? ["No row differs", "Show everything to read the plans whole."]
        : ["No changes", "These plans change no resource and no output."];
  return (
    <Card>
      <EmptyState icon={<Equal />} title={title}>
        {why}
      </EmptyState>
    </Card>
  );
}

export function FoldedChanges(): ReactNode {
  const { screen, threads, threadCounts, named, reader } = useSet();
  const list = useRef<HTMLElement>(null);
  useDiffKeys(list, reader.canComment, true);
  const { summary, changes, notices, unlisted } = screen.folded;
  const params = useSearchParams();
  const target = params.get("change");
  const linked = changes.findIndex(({ id }) => id === target);
  const [wanted, setWanted] = useState(CHANGES_AT_FIRST);
  if (linked >= wanted) setWanted(linked + 1);
  const places = useMemo(() => placeThreads([...threads, ...threadCounts], screen), [threads, threadCounts, screen]);
  const rest = changes.length - wanted;
  return (
    <section ref={list} aria-label="Changes" className="space-y-5 pt-2">
      <div className="space-y-2">
        <h2 className="font-semibold text-base">
          {screen.view === "since" ? "What differs since your review" : "What changes"}
        </h2>
        {changes.length > 1 && <p className="wrap-anywhere max-w-4xl">{revealInvisible(summary)}</p>}
        {notices.map(({ level, message, planIds }) => (
          <Callout key={`${level} ${message}`} tone={level} title={named(planIds)}>
            {message}
          </Callout>
        ))}
        {target && linked < 0 && (
          <Callout>The link points at a change that is not shown here. A later push may have altered it.</Callout>
        )}
        {changes.length + notices.length === 0 && <NothingToShow />}
      </div>
      {changes.slice(0, wanted).map((change) => (
        <FoldedChangeCard
          key={change.id}
          change={change}
          threads={threads.filter(({ id }) => places.get(id) === change)}
          counts={threadCounts.filter(({ id }) => places.get(id) === change)}
          linked={change.id === target ? { planId: params.get("plan") } : undefined}
        />
      ))}
      {rest > 0 && (
        <Button className="w-full" onClick={() => setWanted(wanted + CHANGES_AT_FIRST)}>
          Show more ({plural(rest, "change")} left)
        </Button>
      )}
      {unlisted.count > 0 && (
        <Callout
          tone="warning"
          title={`${plural(unlisted.count, "more change is", "more changes are")} not listed here`}
        >
          Read the plans for {named(unlisted.planIds)} on their own pages.
        </Callout>
      )}
    </section>
  );
}
