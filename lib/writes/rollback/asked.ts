/** What the URL of a preview asks for: a version, and perhaps ticks or the undoing of one write. */

import type { Diff } from "@/lib/core/diff/model";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { sourceOf } from "@/lib/platform/runtime/runtime";
import { getApp } from "@/lib/state/apps/service";
import type { App, Version } from "@/lib/state/apps/tables";
import { versionLabel } from "@/lib/state/apps/version-words";
import { diffVersions } from "@/lib/state/browse/compare";
import { requireReadable, versionOf } from "@/lib/state/browse/versions";
import { refreshApp } from "@/lib/state/sync/refresh";
import { historyOf, refusal } from "./check";
import { partOf, whyNotMerge } from "./part";
import { readAddresses } from "./picks";
import { getRollback } from "./service";
import { addressesOfChoices, choicesOf, NO_TICKS, readBits } from "./ticks";

export interface Undo {
  version: Version;
  /** What it changed and a later write changed again, and still differs. */
  changedAgain: string[];
  /** What it changed and is back as it was. */
  alreadyBack: string[];
  /** The outputs that it changed, which a restore leaves alone. */
  outputs: string[];
  /** It is the head, and single resources cannot be put into it, so undoing it is a whole rollback. */
  whole: boolean;
}

export interface Asked {
  to: string;
  /** Undefined for a whole rollback, and empty while nothing is ticked. */
  addresses: string[] | undefined;
  undo?: Undo;
}

async function differing(runtime: Runtime, app: App, before: Version, after: Version): Promise<string[]> {
  return addressesOfChoices(choicesOf(await diffVersions(runtime, app, { before, after })));
}

/** Undefined if the URL has no ticks. */
async function ticksIn(runtime: Runtime, app: App, to: string, query: URLSearchParams): Promise<string[] | undefined> {
  const ticks = query.get("ticks");
  if (ticks === null) return query.has("address") ? query.getAll("address") : undefined;
  if (ticks === NO_TICKS) return [];
  const dot = ticks.lastIndexOf(".");
  const [head, target] = [await versionOf(runtime, app, ticks.slice(0, dot)), await versionOf(runtime, app, to)];
  const addresses = readBits(ticks.slice(dot + 1), await differing(runtime, app, head, target));
  if (addresses) return addresses;
  throw new ServiceError("invalid", "The ticks in this link are cut short or out of date. Tick the resources again.");
}

async function undoOf(runtime: Runtime, known: App, versionId: string): Promise<Asked> {
  const { app, head } = await refreshApp(runtime, sourceOf(runtime, known), known.key);
  const { id } = await versionOf(runtime, app, versionId);
  const history = await historyOf(runtime, app);
  const [version, ...older] = history.slice(history.findIndex((entry) => entry.id === id));
  const before = older.find(({ status }) => status !== "unreadable");
  if (!version || !before || before.status === "deleted" || before.status === "empty") {
    const message =
      "There was no state before this write, and Statehouse never deletes a state. To make Terraform forget resources, use a removed block or terraform state rm.";
    throw refusal("nothing-before", message);
  }
  const undo: Undo = { version, changedAgain: [], alreadyBack: [], outputs: [], whole: false };
  if (before.status !== "indexed") return { to: before.id, addresses: undefined };
  const cannotMerge = whyNotMerge(head, before);
  if (cannotMerge && version.id === head?.id)
    return { to: before.id, addresses: undefined, undo: { ...undo, whole: true } };
  if (cannotMerge || !head) return { to: before.id, addresses: [], undo };
  if (!["indexed", "deleted", "empty"].includes(version.status)) {
    const message = `What ${versionLabel(version)} changed is not known, since it cannot be read. Choose an earlier version in History, and tick what to restore.`;
    throw refusal("unusable-target", message);
  }
  const written = await diffVersions(runtime, app, { before, after: version });
  const since = await diffVersions(runtime, app, { before: version, after: head });
  const renamed = new Map(
    since.changes.flatMap((it) => (it.previousAddress ? [[it.previousAddress, it.address]] : [])),
  );
  const changedThen = addressesOfChoices(choicesOf(written));
  // An object that has moved since is undone where it is now.
  const changed = [...new Set(changedThen.flatMap((address) => [address, renamed.get(address) ?? address]))];
  const different = new Set(await differing(runtime, app, head, before));
  const again = new Set(addressesOfChoices(choicesOf(since)));
  const addresses = changed.filter((address) => different.has(address));
  return {
    to: before.id,
    addresses,
    undo: {
      ...undo,
      changedAgain: addresses.filter((address) => again.has(address)),
      alreadyBack: changedThen.filter((address) => !different.has(renamed.get(address) ?? address)),
      outputs: written.outputs.map(({ name }) => name),
    },
  };
}

/** The query has `to` or `undo`. Ticks in it replace those that an undo begins with. */
export async function readAsked(context: Context, appId: string, query: URLSearchParams): Promise<Asked> {
  const { runtime } = context;
  const app = await getApp(context, appId);
  const undo = query.get("undo");
  const asked = undo ? await undoOf(runtime, app, undo) : { to: query.get("to") ?? "", addresses: undefined };
  const ticks = await ticksIn(runtime, app, asked.to, query);
  return { ...asked, addresses: ticks?.length ? readAddresses(ticks) : (ticks ?? asked.addresses) };
}

/** The diff of a preview with ticks, for the parts of it that the screen asks for later. */
export async function diffOfTicks(
  context: Context,
  appId: string,
  { from, to, request }: { from: string; to: string; request?: string | undefined },
  query: URLSearchParams,
): Promise<Diff> {
  const { runtime } = context;
  const app = await getApp(context, appId);
  const [head, target] = [await versionOf(runtime, app, from), await versionOf(runtime, app, to)];
  const kept = request ? (await getRollback(context, request)).rollback.selection : undefined;
  const addresses = kept ?? readAddresses((await ticksIn(runtime, app, to, query)) ?? []);
  return (await partOf(runtime, app, { head: requireReadable(head), target: requireReadable(target) }, addresses)).diff;
}
