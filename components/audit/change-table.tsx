import type { ReactNode } from "react";
import { OutcomeBadge } from "@/components/applies/version-review";
import { ExplanationOf } from "@/components/explanations/explanation";
import { Badge } from "@/components/ui/badge";
import { CountsBadge } from "@/components/ui/counts-badge";
import { Table, TBody, Td, THead, Th, Tr } from "@/components/ui/table";
import { checksInWords } from "@/lib/core/checks/model";
import { type Actor, can } from "@/lib/core/permissions/access";
import { pullRequestNumber } from "@/lib/core/repository/pull-request";
import type { Change } from "@/lib/insight/audit/change";
import { restoredInWords } from "@/lib/insight/audit/change-words";
import { markedActorLabel } from "@/lib/insight/audit/sentence";
import { planPath } from "@/lib/review/plans/links";
import { diffPath } from "@/lib/state/apps/links";
import { requestPath } from "@/lib/writes/rollback/model";
import { UtcTime } from "./utc-time";
import { WebLink } from "./web-link";

const LINK = "font-medium text-accent hover:underline print:text-fg";
const ABSENT = "whitespace-nowrap text-fg-subtle";
const NOTE = "text-fg-subtle text-xs";

const COLUMNS = {
  "Stored (UTC)": "",
  Change: "w-[13%]",
  Review: "w-[14%]",
  "Plan or rollback": "w-[20%]",
  Approvers: "w-[16%]",
  "Rule then, and checks": "w-[21%]",
  Writer: "w-[16%]",
};

type Cell = (props: { change: Change }) => ReactNode;

/** What was written before Statehouse watched may well have been approved elsewhere. */
const None: Cell = ({ change }) => (
  <span className={ABSENT}>{change.outcome === "before-statehouse" ? "Unknown" : "None"}</span>
);

const Source: Cell = ({ change: { pullRequest, commit, ciUrl } }) => {
  const number = pullRequest && pullRequestNumber(pullRequest);
  const hash = commit && /(?:^|\/)([0-9a-f]{7})[0-9a-f]*$/i.exec(commit)?.[1];
  return (
    <div className={`flex flex-wrap gap-x-2 ${NOTE}`}>
      <span>
        {pullRequest ? (
          <WebLink text={pullRequest} label={number ? `pull request #${number}` : undefined} />
        ) : (
          "no pull request"
        )}
      </span>
      <span title={commit ?? undefined}>
        {commit ? <WebLink text={commit} label={`commit ${hash ?? commit}`} /> : "no commit"}
      </span>
      <span>{ciUrl ? <WebLink text={ciUrl} label="CI run" /> : "no CI run"}</span>
    </div>
  );
};

const Origin: Cell = ({ change }) => {
  const { appId, planId, revision, rollback, reason } = change;
  if (rollback) {
    const { id, to, restored, requestedBy, requestedAt } = rollback;
    return (
      <>
        <a href={requestPath({ id, appId })} className={LINK}>
          {restored === null ? `Rollback to ${to}` : `Restore from ${to}`}
        </a>
        <q className="block text-xs">{reason}</q>
        <div className={NOTE}>
          asked for by {requestedBy}, <UtcTime value={requestedAt} />
        </div>
      </>
    );
  }
  if (!planId) return <None change={change} />;
  return (
    <>
      <a href={planPath(planId, { revision: revision ?? undefined })} className={LINK}>
        {change.planTitle || "Untitled plan"}
      </a>
      <div className={NOTE}>
        revision {revision}, by {change.planAuthor}
      </div>
      <Source change={change} />
    </>
  );
};

const Approvals: Cell = ({ change }) => {
  if (change.approvals.length === 0) return <None change={change} />;
  return change.approvals.map(({ by, at }) => (
    <div key={by}>
      {by}
      <div className={NOTE}>
        {change.rollback && "confirmed "}
        {at ? <UtcTime value={at} /> : "at a time that is not known"}
      </div>
    </div>
  ));
};

const Controls: Cell = ({ change: { rule, planId, checks, waivers } }) => {
  if (!rule) return <span className={ABSENT}>Unknown</span>;
  return (
    <>
      <div className="text-xs">{rule.words}</div>
      {planId && <div className={NOTE}>{checks.length > 0 ? `Checks: ${checksInWords(checks)}` : "No checks"}</div>}
      {waivers.map(({ check, by, reason, at }) => (
        <div key={check} className={NOTE}>
          {check} waived by {by}, <UtcTime value={at} />: <q>{reason}</q>
        </div>
      ))}
    </>
  );
};

const Writer: Cell = ({ change: { writer, writerKind, reportedWriter, reason, rollback } }) => {
  if (writer === null) return <span className={ABSENT}>Unknown</span>;
  const locked = reportedWriter && reportedWriter !== writer ? `its lock said ${reportedWriter}` : null;
  return (
    <>
      {writerKind ? markedActorLabel({ actorKind: writerKind, actorName: writer }) : writer}
      {!rollback && <div className={NOTE}>{writerKind ? (reason ?? locked) : "not verified"}</div>}
    </>
  );
};

function ChangeRow({ change, reader }: { change: Change; reader: Actor }): ReactNode {
  const { id: changeId, storedAt, appId, explanation } = change;
  const canExplain = can(reader, "comment", { key: change.app, name: change.appName });
  const elsewhere = `/apps/${appId}${change.removed ? "/history" : ""}`;
  const restored = restoredInWords(change);
  // With no plan and no approvers to show, their columns go to the explanation.
  const hasNoPlan = change.outcome === "unreviewed" && !change.planId && change.approvals.length === 0;
  const columns = hasNoPlan ? [Controls, Writer] : [Origin, Approvals, Controls, Writer];
  return (
    <Tr className="break-inside-avoid align-top">
      <Td className="whitespace-nowrap tabular-nums">
        {storedAt.slice(0, 10)}
        <div className={NOTE}>{storedAt.slice(11, 19)}</div>
        {change.removed && <div className={NOTE}>when noticed</div>}
      </Td>
      <Td>
        <a href={change.indexed ? diffPath(appId, change.versionId) : elsewhere} className={LINK}>
          {change.appLabel}
        </a>
        <div className={`flex flex-wrap items-baseline gap-x-2 ${NOTE}`}>
          <span>{change.version}</span> {change.counts && <CountsBadge counts={change.counts} />}
        </div>
      </Td>
      <Td colSpan={hasNoPlan ? 3 : 1}>
        {restored ? <Badge tone="info">{restored}</Badge> : <OutcomeBadge outcome={change.outcome} />}
        {hasNoPlan && <span className={`ml-2 ${NOTE}`}>no approved plan accounts for it</span>}
        {change.aroundGate && <div className={NOTE}>applied without statehouse plan apply</div>}
        {change.outcome === "unreviewed" && (
          <ExplanationOf
            change={{ appId, changeId, explanation, canExplain }}
            of={`${change.version} of ${change.appLabel}`}
          />
        )}
      </Td>
      {columns.map((Content, column) => (
        <Td key={column}>
          <Content change={change} />
        </Td>
      ))}
    </Tr>
  );
}

export function ChangeTable({ changes, reader }: { changes: Change[]; reader: Actor }): ReactNode {
  return (
    <Table className="wrap-anywhere min-w-6xl print:min-w-0 print:text-[11px] print:[&_time]:whitespace-normal">
      <THead>
        <Tr>
          {Object.entries(COLUMNS).map(([heading, width]) => (
            <Th key={heading} className={width}>
              {heading}
            </Th>
          ))}
        </Tr>
      </THead>
      <TBody>
        {changes.map((change) => (
          <ChangeRow key={change.id} change={change} reader={reader} />
        ))}
      </TBody>
    </Table>
  );
}
