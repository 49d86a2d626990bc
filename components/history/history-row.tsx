import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { VersionReview } from "@/components/applies/version-review";
import { StatusBadge } from "@/components/apps/status-badge";
import { AppLink } from "@/components/estate/app-link";
import { ExplanationOf } from "@/components/explanations/explanation";
import { RowActions } from "@/components/rollback/row-actions";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import { withCode } from "@/components/ui/with-code";
import type { Exchange } from "@/lib/insight/moves/exchanges";
import type { HistoryLine } from "@/lib/review/attribution/history";
import type { Explainable } from "@/lib/review/explanations/list";
import { appPath, diffPath } from "@/lib/state/apps/links";
import type { App } from "@/lib/state/apps/tables";
import { versionLabel } from "@/lib/state/apps/version-words";
import { writerOf } from "@/lib/state/browse/version-json";
import { requestPath } from "@/lib/writes/rollback/model";
import type { Rollback } from "@/lib/writes/rollback/tables";
import { ArchivedRemedy } from "./archived-remedy";
import { ChangeSummary } from "./change-summary";
import { PickBox } from "./compare-picks";
import { Writer } from "./writer";

/** A row is a stack on a phone, and lines up under the headings on a wider screen. */
export const HISTORY_COLUMNS =
  "lg:grid-cols-[1.25rem_9rem_9rem_minmax(9rem,5fr)_minmax(4.5rem,4fr)_minmax(0,12fr)_11rem]";

interface OriginProps {
  app: App;
  line: HistoryLine;
  /** The one that wrote this version. */
  rollback: Rollback | undefined;
}

function Origin({ app, line: { ownWrite, restored, review }, rollback }: OriginProps): ReactNode {
  if (ownWrite?.kind !== "rollback") return review && <VersionReview review={review} />;
  return (
    <span className="wrap-anywhere">
      <Badge tone="move">
        <Undo2 aria-hidden /> {ownWrite.restoredPart ? "Restored" : "Rollback"}
      </Badge>{" "}
      {ownWrite.restoredPart ? `${ownWrite.restoredPart} from` : "to"}{" "}
      {restored ? (
        <Link className="link" href={appPath(app.id, { version: restored.id })}>
          {versionLabel(restored)}
        </Link>
      ) : (
        "an earlier version"
      )}
      <q className="block text-fg-muted text-xs">{ownWrite.reason}</q>
      {rollback && (
        <Link className="link text-xs" href={requestPath(rollback)}>
          See the result
        </Link>
      )}
    </span>
  );
}

interface HistoryRowProps extends OriginProps {
  mayRollBack: boolean;
  exchanges: Exchange[];
  unreviewed: Explainable | undefined;
}

export function HistoryRow({ app, line, rollback, mayRollBack, exchanges, unreviewed }: HistoryRowProps): ReactNode {
  const { version } = line;
  const label = versionLabel(version);
  const isHead = version.id === app.headId;
  const cell = "col-start-2 min-w-0 empty:max-lg:hidden lg:col-start-auto";
  return (
    <li
      aria-label={label}
      className={`grid grid-cols-[1.25rem_minmax(0,1fr)] items-start gap-x-3 gap-y-1 px-4 py-2.5 hover:bg-subtle/60 ${HISTORY_COLUMNS}`}
    >
      <div className="flex h-5 items-center">
        {!["unreadable", "encrypted", "archived"].includes(version.status) && (
          <PickBox id={version.id} position={version.position} label={label} />
        )}
      </div>
      <div className="flex flex-wrap items-center gap-1.5">
        <Link
          data-row
          href={version.status === "indexed" ? diffPath(app.id, version.id) : appPath(app.id, { version: version.id })}
          className="font-medium first-letter:uppercase hover:underline"
        >
          {label}
        </Link>
        {isHead && <Badge tone="accent">Current</Badge>}
        {version.status === "indexed" && version.problemCode === "archived" && <StatusBadge status="archived" />}
        {version.gone && (
          <Badge title="The bucket no longer has this version, so it cannot be rolled back to.">Expired</Badge>
        )}
        {version.status === "indexed" && (
          <Link
            href={appPath(app.id, { version: version.id })}
            aria-label={`Browse the resources of ${label}`}
            className="text-fg-subtle text-xs hover:underline max-lg:ml-auto lg:-mt-1.5 lg:basis-full"
          >
            Browse resources
          </Link>
        )}
      </div>
      <div className={cell}>
        <Time value={version.storedAt} />
        <Time
          value={version.storedAt}
          absolute
          className="ml-2 whitespace-nowrap text-fg-subtle text-xs lg:ml-0 lg:block"
        />
      </div>
      <div className={cell}>
        <Writer writer={writerOf(line)} />
      </div>
      <div className={cell}>
        {version.status === "indexed" ? (
          <Link href={diffPath(app.id, version.id)} className="hover:underline" title={`See what ${label} changed`}>
            {version.summary ? (
              <ChangeSummary summary={version.summary} exchanges={exchanges} />
            ) : (
              <span className="link">See changes</span>
            )}
          </Link>
        ) : (
          <StatusBadge status={version.status} />
        )}
        {exchanges.map(({ direction, app, versionId, resources }) => (
          <p key={direction + versionId} className="text-fg-muted text-xs">
            {resources.length.toLocaleString("en")} moved {direction} <AppLink app={app} />
          </p>
        ))}
        {version.problem && version.problemCode !== "archived" && (
          <p className="wrap-anywhere mt-1 text-fg-muted text-xs">{withCode(version.problem)}</p>
        )}
      </div>
      <div className={cell}>
        <Origin app={app} line={line} rollback={rollback} />
        <ExplanationOf change={unreviewed} of={label} />
      </div>
      <div className={`${cell} lg:text-right`}>{mayRollBack && <RowActions app={app} line={line} />}</div>
      {version.problemCode === "archived" && !version.gone && (
        <div className="col-start-2 -col-end-1 min-w-0">
          <ArchivedRemedy problem={version.problem} folded />
        </div>
      )}
    </li>
  );
}
