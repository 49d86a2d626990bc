import type { ReactNode } from "react";
import { AppLink } from "@/components/estate/app-link";
import { Callout } from "@/components/ui/callout";
import { Link } from "@/components/ui/link";
import { plural } from "@/lib/core/text/words";
import { resourceHistoryPath } from "@/lib/insight/estate/links";
import type { Exchange } from "@/lib/insight/moves/exchanges";
import type { MoveEnd } from "@/lib/insight/moves/service";
import { diffPath } from "@/lib/state/apps/links";

const LISTED = 20;

export const BY_NAME = "Matched by name: one that was destroyed and made again there would look the same.";

export function MovePlace({ end: { app, address } }: { end: MoveEnd }): ReactNode {
  return (
    <>
      <Link className="link font-mono text-xs" href={resourceHistoryPath(app.id, address)}>
        {address}
      </Link>{" "}
      in <AppLink app={app} />
    </>
  );
}

/** Above a version's diff, which sees one state and so lists these as removed or added. */
export function MovedNotice({ exchange: { direction, app, versionId, resources } }: { exchange: Exchange }): ReactNode {
  const title = (
    <>
      {plural(resources.length, "resource")} moved {direction} <AppLink app={app} />
    </>
  );
  return (
    <Callout title={title}>
      <p>
        Below, {resources.length === 1 ? "it shows" : "they show"} as {direction === "to" ? "leaving" : "joining"} this
        state. {resources.some(({ certain }) => certain) || BY_NAME}{" "}
        <Link className="link" href={diffPath(app.id, versionId)}>
          See the other app's version
        </Link>
      </p>
      <ul className="wrap-anywhere mt-1 font-mono text-xs leading-5">
        {resources.slice(0, LISTED).map(({ here, there }) => (
          <li key={here}>
            <Link className="hover:underline" href={resourceHistoryPath(app.id, there)}>
              {here}
            </Link>
            {here !== there && (
              <span className="text-fg-muted">
                {" "}
                <span className="font-sans">{direction === "to" ? "became" : "was"}</span> {there}
              </span>
            )}
          </li>
        ))}
      </ul>
      {resources.length > LISTED && <p className="text-xs">And {plural(resources.length - LISTED, "other")}.</p>}
    </Callout>
  );
}
