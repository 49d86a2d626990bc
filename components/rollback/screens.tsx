import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { withCode } from "@/components/ui/with-code";
import { can } from "@/lib/core/permissions/access";
import { previewAcrossApps } from "@/lib/insight/restore/other-apps";
import { isServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { isStorageError } from "@/lib/platform/storage/port/storage";
import { orRefusalPage } from "@/lib/server/routes/page";
import { versionLabel } from "@/lib/state/apps/version-words";
import { readAsked } from "@/lib/writes/rollback/asked";
import { wantedBy } from "@/lib/writes/rollback/check";
import { rollbackJson } from "@/lib/writes/rollback/json";
import { whyCannotLock } from "@/lib/writes/rollback/locking";
import { extentLabel, requestPath } from "@/lib/writes/rollback/model";
import { addressesToSend, canUndo, impactOfDone, type Preview } from "@/lib/writes/rollback/preview";
import { whyNotConfirm } from "@/lib/writes/rollback/second-operator";
import { getRollback, writtenRollbacks } from "@/lib/writes/rollback/service";
import { Outcome, RequestFacts } from "./outcome";
import { CannotRollBack, PreviewScreen } from "./preview-screen";
import { RequestActions } from "./request-actions";
import { RequestWatcher } from "./request-watcher";
import { RollbackForm } from "./rollback-form";

interface ScreenInput {
  context: Context;
  appId: string;
  query: URLSearchParams;
}

/** What the screen can explain is given back, not thrown. */
function orProblem<T>(loading: Promise<T>): Promise<T | Error> {
  const explained = loading.catch((error: unknown) => {
    if (isStorageError(error) || isServiceError(error, "invalid") || isServiceError(error, "conflict")) return error;
    throw error;
  });
  return orRefusalPage(explained);
}

function problemScreen(appId: string, error: Error): ReactNode {
  return (
    <CannotRollBack appId={appId} partial={!isStorageError(error)}>
      {isStorageError(error) && "Storage cannot be read, so the current state is not known. "}
      {error.message}
    </CannotRollBack>
  );
}

/** The button stays, since the permission may be granted while the page is open. */
async function permissionNotice(preview: Preview): Promise<ReactNode> {
  const missing = await whyCannotLock(preview);
  return (
    missing && (
      <Callout tone="danger" title="Statehouse may not write this state">
        {missing}
      </Callout>
    )
  );
}

async function formFor({ runtime, actor }: Context, preview: Preview): Promise<ReactNode> {
  const { app, head, target, part, risks, obstacle, effects } = preview;
  if (obstacle && !part) return <p className="text-fg-muted">Not possible. {withCode(obstacle.message)}</p>;
  if (!can(actor, "rollback", app))
    return (
      <p className="text-fg-muted">
        {part ? "Restoring" : "Rolling back"} needs the operator role. Send this page to an operator.
      </p>
    );
  const blocked =
    part?.addresses.length === 0
      ? "Tick at least one resource or module."
      : obstacle && `Not possible. ${obstacle.forAnyReader}`;
  return (
    <div className="space-y-3">
      {await permissionNotice(preview)}
      <RollbackForm
        key={`${target.id} ${preview.partial}`}
        {...{ appId: app.id, appName: app.name, to: target.id, risks, blocked }}
        extent={{ toLabel: versionLabel(target), restoredCount: part?.count ?? null }}
        addresses={await addressesToSend(runtime, preview)}
        head={head?.id ?? null}
        secondOperator={effects?.secondOperator ?? false}
      />
    </div>
  );
}

/** Whoever lost the answer to a rollback, and loads its page again, learns here that it was written. */
async function alreadyDoneNotice(context: Context, { app, head, target }: Preview): Promise<ReactNode> {
  const done = head && (await writtenRollbacks(context, app.id)).get(head.contentDigest);
  if (done?.toVersionId !== target.id) return null;
  return (
    <Callout
      tone="success"
      title={`${done.selection ? "The last write restored" : "The state has already been rolled back to"} ${extentLabel(done)}, as serial ${done.serial}`}
      actions={
        <ButtonLink size="sm" href={requestPath(done)}>
          See the result
        </ButtonLink>
      }
    >
      {done.requester.actor.name} did it, and nothing has been written since.
    </Callout>
  );
}

export async function newRollbackScreen({ context, appId, query }: ScreenInput): Promise<ReactNode> {
  const asked = await orProblem(readAsked(context, appId, query));
  if (asked instanceof Error) return problemScreen(appId, asked);
  const preview = await orProblem(previewAcrossApps(context, appId, asked.to, asked.addresses));
  if (preview instanceof Error) return problemScreen(appId, preview);
  const title = `Confirm the ${preview.partial ? "restore" : "rollback"}`;
  const decision = { title, content: await formFor(context, preview) };
  return (
    <div className="space-y-4">
      {await alreadyDoneNotice(context, preview)}
      <PreviewScreen {...{ context, preview, query, decision }} undo={asked.undo} />
    </div>
  );
}

export async function requestScreen({ context, appId, query }: ScreenInput, id: string): Promise<ReactNode> {
  const { rollback, app } = await orRefusalPage(getRollback(context, id));
  if (app.id !== appId) notFound();
  const open = rollback.status === "awaiting" || rollback.unsettled;
  const watcher = open && <RequestWatcher id={id} stamp={rollbackJson(rollback).stamp} />;
  const { to, addresses } = wantedBy(rollback);
  const preview =
    rollback.status === "awaiting" ? await orProblem(previewAcrossApps(context, appId, to, addresses)) : undefined;
  if (preview instanceof Error) return problemScreen(appId, preview);
  if (!preview || preview.head?.id !== rollback.expectedHead) {
    const impact = rollback.status === "done" ? await impactOfDone(context.runtime, app, rollback) : undefined;
    return (
      <>
        {watcher}
        <Outcome rollback={rollback} impact={impact} undoable={await canUndo(context.runtime, rollback)} />
      </>
    );
  }
  const objection = preview.obstacle?.message ?? (await whyNotConfirm(context, rollback));
  const content = (
    <div className="space-y-3">
      {watcher}
      <RequestFacts rollback={rollback} />
      {objection ? <p className="text-fg-muted">{objection}</p> : await permissionNotice(preview)}
      {can(context.actor, "rollback", app) && (
        <RequestActions id={id} appName={app.name} mayConfirm={!objection} partial={preview.partial} />
      )}
    </div>
  );
  return (
    <PreviewScreen
      {...{ context, preview, query }}
      request={id}
      decision={{ title: "Waiting for a second operator", content }}
    />
  );
}
