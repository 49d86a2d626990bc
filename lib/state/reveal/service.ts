/** The two ways that raw state reaches a person. Each is audited before anything is handed out, and nothing is kept. */

import { type Audited, withResult } from "@/lib/access/acts/audited";
import { perform } from "@/lib/access/acts/authorize";
import type { AuditEvent } from "@/lib/access/audit/record";
import { objectKey } from "@/lib/core/diff/model";
import { MAX_FILE_BYTES } from "@/lib/core/terraform/limits";
import { isPartial, isSecret, type Path, type Value, valueAt } from "@/lib/core/terraform/value";
import { explain } from "@/lib/platform/http/responses";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { type Runtime, sourceOf } from "@/lib/platform/runtime/runtime";
import { appPath } from "@/lib/state/apps/links";
import { getApp } from "@/lib/state/apps/service";
import type { App, Version } from "@/lib/state/apps/tables";
import { versionLabel } from "@/lib/state/apps/version-words";
import { getOutputs, getResource } from "@/lib/state/browse/resources";
import { versionOf } from "@/lib/state/browse/versions";
import { auditedWithTexts } from "@/lib/state/masking/typed-text";
import { downloadVersion } from "@/lib/state/sync/download";
import { withinMemory } from "@/lib/state/sync/memory-budget";
import { type RevealTarget, targetLabel } from "./target";
import type { Holder, Revealed } from "./tasks";
import { revealTasks } from "./tasks";

async function auditedOnceRead<T>(
  context: Context,
  event: AuditEvent & { app: App },
  reason: string,
  failurePhrase: string,
  work: () => Promise<T>,
): Promise<Audited<T>> {
  const texts = { details: { reason } };
  let result: T;
  try {
    result = await work();
  } catch (error) {
    const problem = explain(error)?.message ?? "Something went wrong on the server.";
    await auditedWithTexts(
      context,
      {
        ...event,
        outcome: "failed",
        phrase: failurePhrase,
        details: { ...event.details, problem },
      },
      texts,
    );
    throw error;
  }
  return withResult(await auditedWithTexts(context, event, texts), result);
}

async function readFromBucket(runtime: Runtime, app: App, version: Version): Promise<Uint8Array> {
  const object = await downloadVersion(sourceOf(runtime, app), app, version);
  if (object) return object.bytes;
  throw new ServiceError("not-found", "The bucket no longer has this version. Choose a newer one.", "gone");
}

async function findMasked(
  context: Context,
  app: App,
  version: Version,
  target: RevealTarget,
): Promise<{ holder: Holder; masked: Value; href: (path: Path) => string }> {
  if ("output" in target) {
    const { outputs } = await getOutputs(context, app.id, version.id);
    const output = outputs.find(({ name }) => name === target.output);
    if (!output) throw new ServiceError("not-found", "This version has no output of that name.");
    const href = (): string => `/apps/${app.id}/outputs?version=${version.id}`;
    return { holder: { output: output.name }, masked: output.value, href };
  }
  const resource = objectKey(target);
  const { id, type, name, attributes } = await getResource(context, app.id, version.id, resource);
  const href = (path: Path): string => appPath(app.id, { version: version.id, resource, path });
  return { holder: { instanceId: id, type, name }, masked: attributes, href };
}

export async function revealValue(
  context: Context,
  appId: string,
  versionId: string,
  { target, path, reason }: { target: RevealTarget; path: Path; reason: string },
): Promise<Revealed> {
  const { runtime } = context;
  const action = "state.reveal";
  const app = await getApp(context, appId);
  const act = {
    permission: "reveal",
    action,
    attempt: "reveal a value in {app}",
    app,
    auditsOwnRefusals: true,
  } as const;
  return perform(context, act, async () => {
    const version = await versionOf(runtime, app, versionId);
    const { holder, masked, href } = await findMasked(context, app, version, target);
    const node = valueAt(masked, path);
    if (!(isSecret(node) || isPartial(node)) || ("address" in target && path.length === 0)) {
      const message = "path: it must lead to one masked value. Copy it from the resource or output as shown.";
      throw new ServiceError("invalid", message, "not-masked");
    }
    const event = {
      action,
      phrase: "revealed {subject} in {app}",
      app,
      subject: { label: targetLabel(target, path), href: href(path) },
      details: { serial: version.serial, versionId: version.id },
    };
    return auditedOnceRead(context, event, reason, "was not shown {subject} in {app}", () =>
      withinMemory(runtime, version.size, async () => {
        const bytes = await readFromBucket(runtime, app, version);
        const { passphrase } = sourceOf(runtime, app).settings;
        const result = await runtime.workers.run(revealTasks.readRawValue, { bytes, passphrase, holder, path });
        if ("problem" in result) throw new ServiceError("conflict", result.problem);
        return result;
      }),
    );
  });
}

/** Unreadable and encrypted versions too: they are the ones people need to repair. */
export async function downloadRaw(
  context: Context,
  appId: string,
  versionId: string,
  reason: string,
): Promise<{ filename: string; bytes: Uint8Array }> {
  const { runtime } = context;
  const action = "state.download";
  const app = await getApp(context, appId);
  const act = {
    permission: "reveal",
    action,
    attempt: "download the raw state of {app}",
    app,
    auditsOwnRefusals: true,
  } as const;
  return perform(context, act, async () => {
    const version = await versionOf(runtime, app, versionId);
    if (version.status === "deleted")
      throw new ServiceError("invalid", "This version is a deletion, so it has no file. Choose an earlier one.");
    if (version.size > MAX_FILE_BYTES)
      throw new ServiceError(
        "too-large",
        "This version is too large to pass through Statehouse. Get it from the bucket.",
      );
    const event = {
      action,
      phrase: "downloaded {subject} of {app}, unmasked",
      app,
      subject: { label: versionLabel(version), href: appPath(app.id, { version: version.id }) },
      details: { versionId: version.id },
    };
    const sent = await auditedOnceRead(context, event, reason, "was not sent {subject} of {app}", () =>
      withinMemory(runtime, version.size, () => readFromBucket(runtime, app, version)),
    );
    const filename = `${app.key.replace(/\.tfstate$/, "")}-${version.serial ?? version.id}.tfstate`;
    return withResult(sent, { filename, bytes: sent.result });
  });
}
