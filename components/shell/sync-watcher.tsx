"use client";

import type { ReactNode } from "react";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Progress } from "@/components/ui/progress";
import { Time } from "@/components/ui/time";
import { useAction } from "@/components/ui/use-action";
import { withCode } from "@/components/ui/with-code";
import type { SourceStatus, SyncStatus } from "@/lib/state/sync/json";
import { usePolled } from "./use-polled";

/** A single new version is read too quickly to be worth a bar. */
const FEW_VERSIONS = 5;

function SourceProblem({ source }: { source: SourceStatus }): ReactNode {
  const retry = useAction(() => api("/sync", { method: "POST" }));
  return (
    <Callout
      tone="danger"
      title={`Cannot read ${source.id}`}
      actions={
        <Button size="sm" pending={retry.pending} onClick={() => retry.run()}>
          Try now
        </Button>
      }
    >
      <p>{withCode(source.problem)}</p>
      {source.listedAt && (
        <p className="mt-1 text-fg-muted">
          What you see was last checked <Time value={source.listedAt} />. Plans can still be reviewed, but nothing can
          be applied or rolled back.
        </p>
      )}
    </Callout>
  );
}

function SyncProgress({ status: { apps, versions, pending } }: { status: SyncStatus }): ReactNode {
  const count = (value: number): string => value.toLocaleString("en");
  return (
    <div className="space-y-2 rounded-lg border bg-surface px-3 py-2.5">
      <p role="status" className="text-fg-muted">
        {pending === 0
          ? "Listing the bucket…"
          : `Reading ${count(apps)} ${apps === 1 ? "app" : "apps"}: ${count(versions)} of ${count(versions + pending)} versions. Current states come first, then history.`}
      </p>
      <Progress label="Sync" value={pending === 0 ? undefined : versions} max={versions + pending} />
    </div>
  );
}

/** Keeps every page current, and says when it cannot. */
export function SyncWatcher({ rendered }: { rendered: SyncStatus }): ReactNode {
  const { latest, unreachable } = usePolled("/sync", rendered);
  const listing = latest.sources.some((source) => source.listedAt === null && source.problem === null);
  return (
    <div className="mb-4 space-y-2 empty:hidden print:hidden">
      {unreachable && (
        <Callout tone="warning">Statehouse is not answering, so this page may be out of date. It keeps trying.</Callout>
      )}
      {latest.sources.map((source) => source.problem && <SourceProblem key={source.id} source={source} />)}
      {(listing || (!latest.idle && latest.pending > FEW_VERSIONS)) && <SyncProgress status={latest} />}
    </div>
  );
}
