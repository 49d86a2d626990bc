import type { ReactNode } from "react";
import { AppLink } from "@/components/estate/app-link";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { objectKey } from "@/lib/core/diff/model";
import { resourceHistoryPath, withParams } from "@/lib/insight/estate/links";
import type { OutputHits } from "@/lib/insight/search/outputs";
import type { Hit } from "@/lib/insight/search/service";
import { appPath } from "@/lib/state/apps/links";
import { Excerpt } from "./excerpt";

const NAME_LINK = "wrap-anywhere min-w-0 font-medium font-mono text-[13px] hover:underline";

function Excerpts({ matches }: Pick<Hit, "matches">): ReactNode {
  return matches.map((match) => <Excerpt key={match.label} match={match} className="wrap-anywhere" />);
}

function HitRow({ hit }: { hit: Hit }): ReactNode {
  const { app, matches, past, rank, headUnreadable } = hit;
  const resource = objectKey(hit);
  const at = (path?: (string | number)[]): string => appPath(app.id, { resource, path, version: past?.version });
  return (
    <li className="space-y-1 px-4 py-2.5">
      <div className="flex flex-wrap items-center gap-x-2.5 gap-y-1">
        <Link href={at(matches[0]?.path)} className={NAME_LINK}>
          {resource}
        </Link>
        {rank === "own" && <Badge tone="accent">Exact</Badge>}
        {headUnreadable && !past && <Badge tone="warning">Last readable version</Badge>}
        {past && (
          <Badge tone={past.deleted ? "remove" : "neutral"}>
            {past.deleted ? "Deleted or moved" : "Earlier value"}
          </Badge>
        )}
        <span className="flex items-center gap-3 text-[13px] sm:ml-auto">
          <AppLink app={app} />
          <Link
            href={resourceHistoryPath(app.id, resource)}
            aria-label={`History of ${resource}`}
            className="text-fg-muted hover:underline"
          >
            History
          </Link>
        </span>
      </div>
      <Excerpts matches={matches} />
    </li>
  );
}

export function HitList({ hits }: { hits: Hit[] }): ReactNode {
  return (
    <ul aria-label="Results" className="divide-y">
      {hits.map((hit) => (
        <HitRow key={`${hit.app.id} ${objectKey(hit)}`} hit={hit} />
      ))}
    </ul>
  );
}

export function OutputHitList({ hits }: { hits: OutputHits["items"] }): ReactNode {
  return (
    <ul aria-label="Outputs" className="divide-y">
      {hits.map(({ app, name, matches }) => (
        <li key={`${app.id} ${name}`} className="space-y-1 px-4 py-2.5">
          <div className="flex flex-wrap items-center justify-between gap-x-2.5 gap-y-1 text-[13px]">
            <Link
              href={withParams(`/apps/${app.id}/outputs`, { path: JSON.stringify(matches[0]?.path ?? [name]) })}
              className={NAME_LINK}
            >
              output.{name}
            </Link>
            <AppLink app={app} />
          </div>
          <Excerpts matches={matches} />
        </li>
      ))}
    </ul>
  );
}
