import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { can } from "@/lib/core/permissions/access";
import type { Context } from "@/lib/platform/runtime/context";
import { isStorageError, type StorageError } from "@/lib/platform/storage/port/storage";
import { orRefusalPage } from "@/lib/server/routes/page";
import { versionLabel } from "@/lib/state/apps/version-words";
import { rollbackJson } from "@/lib/writes/rollback/json";
import { whyCannotLock } from "@/lib/writes/rollback/locking";
import { requestPath } from "@/lib/writes/rollback/model";
import { canUndo, impactOfDone, type Preview, previewRollback } from "@/lib/writes/rollback/preview";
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

function loadPreview(context: Context, appId: string, to: string): Promise<Preview | StorageError> {
  return orRefusalPage(previewRollback(context, appId, to)).catch((error: unknown) => {
    if (isStorageError(error)) return error;
    throw error;
  });
}

function bucketDown(appId: string, error: StorageError): ReactNode {
  return <CannotRollBack appId={appId}>Storage cannot be read, so the head is unknown. {error.message}</CannotRollBack>;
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

async function formFor({ actor }: Context, preview: Preview): Promise<ReactNode> {
  const { app, head, target, risks, obstacle, effects } = preview;
  if (obstacle) return <p className="text-fg-muted">Not possible. {obstacle.message}</p>;
  if (!can(actor, "rollback", app))
    return <p className="text-fg-muted">Rolling back needs the operator role. Send this page to an operator.</p>;
  return (
    <div className="space-y-3">
      {await permissionNotice(preview)}
      <RollbackForm
        key={target.id}
        {...{ appId: app.id, appName: app.name, to: target.id, toLabel: versionLabel(target), risks }}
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
      title={`The state has already been rolled back to ${done.toLabel}, as serial ${done.serial}`}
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

export async function newRollbackScreen({ context, appId, query }: ScreenInput, to: string): Promise<ReactNode> {
  const preview = await loadPreview(context, appId, to);
  if (preview instanceof Error) return bucketDown(appId, preview);
  const decision = { title: "Confirm the rollback", content: await formFor(context, preview) };
  return (
    <div className="space-y-4">
      {await alreadyDoneNotice(context, preview)}
      <PreviewScreen {...{ context, preview, query, decision }} />
    </div>
  );
}

export async function requestScreen({ context, appId, query }: ScreenInput, id: string): Promise<ReactNode> {
  const { rollback, app } = await orRefusalPage(getRollback(context, id));
  if (app.id !== appId) notFound();
  const open = rollback.status === "awaiting" || rollback.unsettled;
  const watcher = open && <RequestWatcher id={id} stamp={rollbackJson(rollback).stamp} />;
  const preview = rollback.status === "awaiting" ? await loadPreview(context, appId, rollback.toVersionId) : undefined;
  if (preview instanceof Error) return bucketDown(appId, preview);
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
      {can(context.actor, "rollback", app) && <RequestActions id={id} appName={app.name} mayConfirm={!objection} />}
    </div>
  );
  return (
    <PreviewScreen {...{ context, preview, query }} decision={{ title: "Waiting for a second operator", content }} />
  );
}
