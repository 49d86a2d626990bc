import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import { ButtonLink, buttonClass } from "@/components/ui/button";
import { Card, CardBody, CardHeader } from "@/components/ui/card";
import { CountsBadge } from "@/components/ui/counts-badge";
import { Time } from "@/components/ui/time";
import { withCode } from "@/components/ui/with-code";
import type { Action } from "@/lib/core/diff/model";
import { type Actor, can } from "@/lib/core/permissions/access";
import { appLabel } from "@/lib/core/terraform/workspace";
import { plural } from "@/lib/core/text/words";
import { downloadPermission } from "@/lib/writes/backend/refused";
import type { RefusedSummary } from "@/lib/writes/backend/summary";
import type { ListedRefusal } from "@/lib/writes/backend/tables";
import { DismissButton } from "./dismiss-button";

const tones: Partial<Record<Action, Tone>> = {
  create: "add",
  update: "change",
  replace: "replace",
  delete: "remove",
  move: "move",
};

function Changes({ summary }: { summary: RefusedSummary }): ReactNode {
  if (!summary.counts) return <p>{withCode(summary.problem)}</p>;
  return (
    <div className="space-y-1.5">
      <p>
        <CountsBadge counts={summary.counts} /> against the state stored at the time
      </p>
      <ul className="space-y-1">
        {summary.changes.map(({ action, resource, instances }) => (
          <li key={`${action} ${resource}`} className="flex items-baseline gap-2">
            <Badge tone={tones[action]} className="w-16 justify-center">
              {action}
            </Badge>
            <code className="text-xs">{instances > 1 ? `${resource} × ${instances}` : resource}</code>
          </li>
        ))}
      </ul>
      {summary.changesLeftOut > 0 && <p className="text-fg-muted">and {summary.changesLeftOut} more</p>}
    </div>
  );
}

function Fact({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="grid gap-x-4 gap-y-0.5 sm:grid-cols-[7rem_1fr]">
      <dt className="text-fg-muted">{label}</dt>
      <dd className="wrap-anywhere min-w-0">{children}</dd>
    </div>
  );
}

function Head({ write: { head, at } }: { write: ListedRefusal }): ReactNode {
  if (!head) return "There is none.";
  return (
    <>
      {head.status === "deleted" ? "Deleted" : head.serial === null ? "Stored" : `Serial ${head.serial}, stored`}{" "}
      <Time value={head.storedAt} />, {head.storedAt > at ? "after" : "before"} the refusal
      {head.resources !== null && `, with ${plural(head.resources, "resource")}`}
    </>
  );
}

export function RefusalActions({ write, actor }: { write: ListedRefusal; actor: Actor }): ReactNode {
  return (
    <>
      {can(actor, downloadPermission(actor, write), write) && (
        <a
          href={`/api/v1/refused-writes/${write.id}/download`}
          title="The file holds secrets, and the download is audited."
          className={buttonClass({ size: "sm", variant: "ghost" })}
        >
          <Download aria-hidden /> Download
        </a>
      )}
      {write.dismissedAt ? <Badge>Dealt with</Badge> : <DismissButton writeId={write.id} />}
    </>
  );
}

export function RefusedWriteCard({ write, actor }: { write: ListedRefusal; actor: Actor }): ReactNode {
  const { id, summary } = write;
  return (
    <Card id={id} role="article" aria-label={appLabel(write)} className="scroll-mt-20 target:border-accent">
      <CardHeader
        title={appLabel(write)}
        description={
          <>
            {summary.serial === null ? "Sent" : `Serial ${summary.serial}, sent`} by {write.actorName},{" "}
            <Time value={write.at} />
          </>
        }
        actions={
          <>
            <RefusalActions write={write} actor={actor} />
            <ButtonLink size="sm" variant={write.dismissedAt ? undefined : "primary"} href={`/refused-writes/${id}`}>
              {write.dismissedAt ? "Compare" : "Compare and recover"}
            </ButtonLink>
          </>
        }
      />
      <CardBody>
        <dl className="space-y-3">
          <Fact label="Why refused">{withCode(write.reason)}</Fact>
          <Fact label="What it holds">
            <Changes summary={summary} />
          </Fact>
          <Fact label="Current state">
            <Head write={write} />
          </Fact>
          <Fact label="Kept at">
            <code className="text-xs">{write.objectKey}</code> in {write.sourceId}
          </Fact>
        </dl>
      </CardBody>
    </Card>
  );
}
