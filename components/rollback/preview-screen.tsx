import type { ReactNode } from "react";
import { DiffView } from "@/components/diff/diff-view";
import { OutputReaders } from "@/components/estate/output-readers";
import { ArchivedRemedy } from "@/components/history/archived-remedy";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Card, CardBody, CardHeader } from "@/components/ui/card";
import { Time } from "@/components/ui/time";
import { openingOf } from "@/lib/platform/diffs/reading";
import type { Context } from "@/lib/platform/runtime/context";
import { rollbackPath } from "@/lib/state/apps/links";
import type { Version } from "@/lib/state/apps/tables";
import { versionLabel } from "@/lib/state/apps/version-words";
import type { Undo } from "@/lib/writes/rollback/asked";
import { riskWords } from "@/lib/writes/rollback/model";
import { remedyOf, whyNotMerge } from "@/lib/writes/rollback/part";
import { choicesFor, type Preview } from "@/lib/writes/rollback/preview";
import { type Choice, tickParams } from "@/lib/writes/rollback/ticks";
import { Consequences } from "./consequences";
import { Picker } from "./picker";
import { TickScope, TickToo } from "./tick-scope";
import { UndoNotice } from "./undo-notice";
import { WarningList } from "./warning-list";
import { WhatIsUndone } from "./what-is-undone";

interface PreviewScreenProps {
  context: Context;
  preview: Preview;
  query: URLSearchParams;
  /** The card where the operator decides. */
  decision: { title: string; content: ReactNode };
  undo?: Undo | undefined;
  /** The id of the request that a second operator is looking at, whose ticks are fixed. */
  request?: string;
}

/** A rollback always gives a new, higher serial, so what the diff says of the old one would mislead. */
const SERIAL_NOTICES = ["serial-backwards", "serial-only", "same-serial", "lineage-changed", "encryption"];

/** The rest of a problem advises on making the file again, which is no help here. */
function causeOf(problem: string | null | undefined): string | undefined {
  return problem?.split(/(?<=\.) /)[0];
}

interface CannotProps {
  appId: string;
  partial?: boolean;
  /** In place of the way back to History. */
  actions?: ReactNode;
  children: ReactNode;
}

export function CannotRollBack({ appId, partial, actions, children }: CannotProps): ReactNode {
  const back = (
    <ButtonLink size="sm" href={`/apps/${appId}/history`}>
      Back to history
    </ButtonLink>
  );
  return (
    <Callout tone="danger" title={`This ${partial ? "restore" : "rollback"} cannot be done`} actions={actions || back}>
      {children}
    </Callout>
  );
}

function Obstacle({ preview, mayTick }: { preview: Preview; mayTick: boolean }): ReactNode {
  const { app, head, target, partial, part, obstacle } = preview;
  if (!obstacle) return null;
  const remedy = part && mayTick ? remedyOf(part) : [];
  const onlyWhole = partial && obstacle.code === whyNotMerge(head, target)?.code;
  const actions = onlyWhole ? (
    <ButtonLink size="sm" href={rollbackPath(app.id, target.id)}>
      Preview the whole rollback
    </ButtonLink>
  ) : (
    remedy.length > 0 && (
      <TickToo addresses={remedy}>{obstacle.code === "same-object" ? "Tick both addresses" : "Tick all of it"}</TickToo>
    )
  );
  return (
    <CannotRollBack appId={app.id} partial={partial} actions={actions}>
      {obstacle.code === "archived" ? <ArchivedRemedy problem={obstacle.message} /> : obstacle.message}
    </CannotRollBack>
  );
}

function Heading({
  preview: { head, target, partial },
  undo,
}: Pick<PreviewScreenProps, "preview" | "undo">): ReactNode {
  const from = versionLabel(target);
  const current = head ? versionLabel(head) : "none";
  const title = partial ? `Restore resources from ${from}` : `Roll back to ${from}`;
  return (
    <div>
      <h2 className="font-semibold text-lg">
        {undo && partial ? `Undo what ${versionLabel(undo.version)} changed` : title}
      </h2>
      <p className="text-fg-muted">
        {partial
          ? `A new version is written: the current one (${current}), with only the ticked resources as they were in ${from}, stored `
          : "Stored "}
        <Time value={target.storedAt} absolute />.
        {!partial &&
          ` It is written again as a new version with a higher serial, and the current one (${current}) stays in the history.`}
      </p>
    </div>
  );
}

function diffSource({ app, target, part }: Preview, diffFrom: Version, choices: Choice[], request?: string): string {
  const pair = `from=${diffFrom.id}&to=${target.id}`;
  if (!part) return `/api/v1/apps/${app.id}/diff/view?${pair}`;
  const ticks = new URLSearchParams(request ? { request } : tickParams(part.addresses, diffFrom.id, choices));
  return `/api/v1/apps/${app.id}/rollback/view?${pair}&${ticks}`;
}

export async function PreviewScreen(props: PreviewScreenProps): Promise<ReactNode> {
  const { context, preview, query, decision, undo, request } = props;
  const { app, head, target, partial, part, risks, obstacle, effects } = preview;
  if (!effects || target.gone || target.id === head?.id || (partial && whyNotMerge(head, target)))
    return <Obstacle preview={preview} mayTick={false} />;
  const { diff, diffFrom, lastReadable, lastApplied, warnings } = effects;
  const choices = request ? [] : await choicesFor(context.runtime, preview);
  const mayTick = choices.length > 0;
  const untouched = part?.addresses.length === 0 && part.missing.length === 0;
  const opening = await openingOf(context.runtime, diff, query);
  return (
    <TickScope headId={diffFrom.id} choices={choices} addresses={part?.addresses ?? []}>
      <div className="space-y-4">
        <Heading preview={preview} undo={undo} />
        <div className="grid items-start gap-4 lg:grid-cols-[minmax(0,1fr)_22rem]">
          <div className="min-w-0 space-y-2">
            <Callout title="This changes Terraform's record, and no infrastructure">
              Nothing is created, changed or destroyed. Run a plan afterwards to see how the record differs from what
              exists.
            </Callout>
            {undo && <UndoNotice undo={undo} />}
            {mayTick && (
              <Picker
                fromLabel={versionLabel(target)}
                wholeHref={partial ? rollbackPath(app.id, target.id) : undefined}
                changedAgain={undo?.changedAgain ?? []}
              />
            )}
            {!(untouched && mayTick && obstacle?.code === "nothing-to-restore") && (
              <Obstacle preview={preview} mayTick={mayTick} />
            )}
            {risks.map((risk) => (
              <Callout key={risk} tone="danger" title={riskWords[risk].title}>
                {risk === "confirmUnreadableHead" && causeOf(head?.problem)} {riskWords[risk].warning}
              </Callout>
            ))}
            <WarningList warnings={warnings} mayTick={mayTick} />
            <OutputReaders context={context} appId={app.id} outputs={diff.outputs.map(({ name }) => name)} />
            {lastApplied.id !== head?.id && (
              <p className="py-1 text-fg-muted">
                {lastReadable.id === head?.id
                  ? "The current version only restored an older record, and changed nothing that exists"
                  : "The current version holds no readable state"}
                , so these are judged against {versionLabel(lastApplied)}.
              </p>
            )}
            {part?.count !== 0 && <Consequences effects={effects} partial={partial} />}
          </div>
          <Card className="lg:sticky lg:top-16">
            <CardHeader title={decision.title} />
            <CardBody className="space-y-3">
              {!obstacle && <WhatIsUndone effects={effects} partial={partial} />}
              {decision.content}
            </CardBody>
          </Card>
        </div>
        {part?.count !== 0 && (
          <>
            <h2 className="pt-2 font-semibold text-base">
              How the record changes, from {diffFrom.status === "indexed" ? versionLabel(diffFrom) : "no state"}
            </h2>
            <DiffView
              key={app.scrubsDone}
              opening={{ ...opening, notices: opening.notices.filter(({ code }) => !SERIAL_NOTICES.includes(code)) }}
              source={diffSource(preview, diffFrom, choices, request)}
            />
          </>
        )}
      </div>
    </TickScope>
  );
}
