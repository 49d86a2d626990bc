import Link from "next/link";
import type { ReactNode } from "react";
import { AppLink } from "@/components/estate/app-link";
import { Badge } from "@/components/ui/badge";
import { appPath } from "@/lib/apps/links";
import { objectKey } from "@/lib/diff/model";
import { resourceHistoryPath } from "@/lib/estate/links";
import type { Hit } from "@/lib/search/service";

function Marked({ children }: { children: string }): ReactNode {
  return <mark className="rounded-sm bg-change-soft font-semibold text-fg ring-1 ring-change/40">{children}</mark>;
}

function HitRow({ hit }: { hit: Hit }): ReactNode {
  const { app, matches, past, exact } = hit;
  const resource = objectKey(hit);
  const at = (path?: (string | number)[]): string => appPath(app.id, { resource, path, version: past?.version });
  return (
    <li className="space-y-1 px-4 py-2.5">
      <div className="flex flex-wrap items-center gap-x-2.5 gap-y-1">
        <Link
          href={at(matches[0]?.path)}
          prefetch={false}
          className="wrap-anywhere min-w-0 font-medium font-mono text-[13px] hover:underline"
        >
          {resource}
        </Link>
        {exact && <Badge tone="accent">Exact</Badge>}
        {past && (
          <Badge tone={past.deleted ? "remove" : "neutral"}>
            {past.deleted ? "Deleted or moved" : "Earlier value"}
          </Badge>
        )}
        <span className="flex items-center gap-3 text-[13px] sm:ml-auto">
          <AppLink app={app} />
          <Link
            href={resourceHistoryPath(app.id, resource)}
            prefetch={false}
            aria-label={`History of ${resource}`}
            className="text-fg-muted hover:underline"
          >
            History
          </Link>
        </span>
      </div>
      {matches.map(({ label, before, match, after }) => (
        <p key={label} className="wrap-anywhere font-mono text-fg-muted text-xs leading-5">
          <span className="text-fg-subtle">{match ? label : <Marked>{label}</Marked>} = </span>
          {before}
          {match && <Marked>{match}</Marked>}
          {after}
        </p>
      ))}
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
