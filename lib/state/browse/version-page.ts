/** What the App screen shows of one version. */

import { objectKey } from "@/lib/core/diff/model";
import type { Excerpt } from "@/lib/core/diff-view/excerpt";
import type { Check } from "@/lib/core/terraform/model";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { isStorageError } from "@/lib/platform/storage/port/storage";
import type { AppDetail } from "@/lib/state/apps/service";
import type { App, Version } from "@/lib/state/apps/tables";
import { type Contents, findVersion } from "@/lib/state/apps/version-store";
import { getCurrentAppDetail } from "@/lib/state/locks/current";
import { type VersionChoice, versionChoices } from "./choices";
import { bodiesToShow, contentsOf, type InstanceLabel, labelsOf, loadLabels, openVersion } from "./resources";
import { browseTasks, type Piece, runBySize, type ShownResource } from "./tasks";
import type { OutlineEntry } from "./tree";
import { versionOf } from "./versions";

export type { ShownResource };

function toEntry(label: InstanceLabel): OutlineEntry {
  return label.tainted ? [objectKey(label), label.module.length, 1] : [objectKey(label), label.module.length];
}

async function shownResource(runtime: Runtime, appId: string, label: InstanceLabel): Promise<ShownResource> {
  const [body = ""] = await bodiesToShow(runtime.db, appId, [label.id]);
  return runBySize(runtime, browseTasks.resourceToShow, body, body.length);
}

async function labelAt(runtime: Runtime, app: App, version: Version, key: string): Promise<InstanceLabel | undefined> {
  return (await labelsOf(runtime, app, version)).find((candidate) => objectKey(candidate) === key);
}

export async function getOutline(context: Context, appId: string, versionId: string): Promise<OutlineEntry[]> {
  const { app, version } = await openVersion(context, appId, versionId);
  return (await labelsOf(context.runtime, app, version)).map(toEntry);
}

/** Null if this version has nothing at that `objectKey`. */
export async function showResource(
  context: Context,
  appId: string,
  versionId: string,
  key: string,
): Promise<ShownResource | null> {
  const { app, version } = await openVersion(context, appId, versionId);
  const label = await labelAt(context.runtime, app, version, key);
  return label ? shownResource(context.runtime, app.id, label) : null;
}

function pieceOfOutputs(runtime: Runtime, { outputsJson: json }: Contents, piece: Piece): Promise<Excerpt | null> {
  return runBySize(runtime, browseTasks.pieceOfOutputs, { json, ...piece }, json.length);
}

/** `outputs` is a map from each name to its value, or null if there are none. */
export async function showOutputs(
  context: Context,
  appId: string,
  versionId: string,
): Promise<{ outputs: Excerpt | null; checks: Check[] }> {
  const { version } = await openVersion(context, appId, versionId);
  const contents = await contentsOf(context.runtime.db, version);
  const outputs = contents.outputsJson === "[]" ? null : await pieceOfOutputs(context.runtime, contents, { path: [] });
  return { outputs, checks: contents.checks };
}

/** Of the resource at an `objectKey`, or without one of the outputs. */
export async function showPiece(
  context: Context,
  appId: string,
  versionId: string,
  key: string | undefined,
  piece: Piece,
): Promise<Excerpt> {
  const { runtime } = context;
  const { app, version } = await openVersion(context, appId, versionId);
  async function pieceOfResource(label: InstanceLabel | undefined): Promise<Excerpt | null> {
    const [json] = await bodiesToShow(runtime.db, app.id, label ? [label.id] : []);
    return json ? runBySize(runtime, browseTasks.pieceOfResource, { json, ...piece }, json.length) : null;
  }
  const found = await (key === undefined
    ? pieceOfOutputs(runtime, await contentsOf(runtime.db, version), piece)
    : pieceOfResource(await labelAt(runtime, app, version, key)));
  if (!found) throw new ServiceError("not-found", "This version has no value there. Reload the page.");
  return found;
}

export interface VersionView {
  detail: AppDetail;
  /** Undefined while the app has no state. */
  version: Version | undefined;
  choices: VersionChoice[];
}

/**
 * The head unless one is named. A link to something in the state, as search gives, opens the last readable version if
 * the head cannot be read. A version that cannot be fetched just now stays `pending`.
 */
export async function viewVersion(context: Context, appId: string, query: URLSearchParams): Promise<VersionView> {
  const { runtime } = context;
  const detail = await getCurrentAppDetail(context, appId);
  const { app, head } = detail;
  const pointsInside = query.has("resource") || query.has("path");
  const unreadable = head?.status === "unreadable" || head?.status === "encrypted" || head?.status === "archived";
  const id = query.get("version") || (pointsInside && unreadable && app.stateId) || app.headId;
  const version = id
    ? await versionOf(runtime, app, id).catch((error: unknown) => {
        if (!isStorageError(error)) throw error;
        return findVersion(runtime.db, appId, id);
      })
    : undefined;
  return { detail, version, choices: await versionChoices(context, appId, [version]) };
}

export interface ResourcesOpening {
  /** The start of the outline. The browser fetches the rest, so that a large state opens as quickly as a small one. */
  first: OutlineEntry[];
  total: number;
  opened: { key: string; resource: ShownResource | null };
}

const FIRST_ENTRIES = 300;

/** Undefined for a state with no resources. */
export async function openResources(
  context: Context,
  appId: string,
  versionId: string,
  wanted: string | null,
): Promise<ResourcesOpening | undefined> {
  const { app, version } = await openVersion(context, appId, versionId);
  const { db } = context.runtime;
  const { ids } = await contentsOf(db, version);
  const labels = await loadLabels(db, app.id, ids.slice(0, FIRST_ENTRIES));
  const label =
    wanted === null
      ? (labels.find(({ mode }) => mode === "managed") ?? labels[0])
      : labels.find((label) => objectKey(label) === wanted);
  const key = wanted ?? (label && objectKey(label));
  if (key === undefined || ids.length === 0) return undefined;
  const resource = await (label
    ? shownResource(context.runtime, app.id, label)
    : showResource(context, appId, versionId, key));
  // The browser is about to ask for the rest, and reports any failure itself.
  if (ids.length > labels.length) labelsOf(context.runtime, app, version).catch(() => {});
  return { first: labels.map(toEntry), total: ids.length, opened: { key, resource } };
}
