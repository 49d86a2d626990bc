/** Judges the restore of a selection: what it names, what it would change, and why it may not be done. */
import { createHash } from "node:crypto";
import { listed } from "@/lib/core/text/words";
import { receiveDiff } from "@/lib/platform/diffs/large";
import { ServiceError } from "@/lib/platform/process/errors";
import { cached } from "@/lib/platform/runtime/cache";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { App, Version } from "@/lib/state/apps/tables";
import { loadBodies, pick } from "@/lib/state/apps/version-store";
import { versionLabel } from "@/lib/state/apps/version-words";
import { labelsOf, readyToShow } from "@/lib/state/browse/resources";
import { REMOTE_STATE } from "@/lib/state/masking/remote-outputs";
import type { MixedKeys, Repetition } from "./conflicts";
import type { Outlook } from "./outlook";
import { findAddresses, keptForm, pickerOf, quoted } from "./picks";
import { rollbackTasks } from "./tasks";

export interface Part extends Outlook {
  /** As the index shows them. */
  addresses: string[];
  /** See `keptForm`. */
  selection: string[];
  /** Addresses that neither version has. */
  missing: string[];
  /** The instances that change. */
  count: number;
}

/** The head is readable, and the caller has authorised the app. */
export function partOf(
  runtime: Runtime,
  app: App,
  { head, target }: Record<"head" | "target", Version>,
  given: readonly string[],
): Promise<Part> {
  const { db, hasher } = runtime;
  const digest = createHash("sha256").update(JSON.stringify(given)).digest("base64url");
  return cached(runtime, `part ${head.id} ${target.id} ${app.scrubsDone} ${digest}`, async () => {
    const [now, then] = [await labelsOf(runtime, app, head), await labelsOf(runtime, app, target)];
    const [inHead, inOlder] = [new Set(now.map(({ id }) => id)), new Set(then.map(({ id }) => id))];
    const [onlyHead, onlyOlder] = [now.filter(({ id }) => !inOlder.has(id)), then.filter(({ id }) => !inHead.has(id))];
    const { found, missing } = findAddresses(given, [...now, ...onlyOlder], hasher);
    const selection = keptForm(found, hasher);
    const isPicked = pickerOf(selection, hasher);
    const types = new Set(onlyOlder.filter(({ address }) => isPicked(address)).map(({ type }) => type));
    const shared = now.filter(({ id }) => inOlder.has(id));
    const bodiesOf = async (labels: typeof now): Promise<string[]> => {
      const ids = labels.map(({ id }) => id);
      const bodies = pick(await loadBodies(db, app.id, ids), ids);
      for (const [at, body] of bodies.entries())
        if (body.includes(REMOTE_STATE)) bodies[at] = JSON.stringify(await readyToShow(db, body));
      return bodies;
    };
    const sent = await runtime.workers.run(rollbackTasks.outlookOfRestore, {
      head: await bodiesOf(onlyHead),
      older: await bodiesOf(onlyOlder),
      shared: await bodiesOf(shared.filter(({ type }) => types.has(type))),
      sharedNames: shared.filter(({ type }) => !types.has(type)).map(({ address, module }) => ({ address, module })),
      selection,
    });
    const outlook = JSON.parse(sent.rest) as Omit<Outlook, "diff">;
    const { value: diff, size } = await receiveDiff(sent.diff);
    const count = new Set(diff.changes.map(({ address }) => address)).size;
    return { value: { ...outlook, diff, addresses: found, selection, missing, count }, size: size + sent.rest.length };
  });
}

/** Why nothing of `target` can be put into this head, whatever is ticked. */
export function whyNotMerge(head: Version | undefined, target: Version): ServiceError | undefined {
  const conflict = (code: string, message: string): ServiceError => new ServiceError("conflict", message, code);
  if (head?.status !== "indexed") {
    const gone = !head || head.status === "deleted" || head.status === "empty";
    const what = gone ? "There is no current state" : "The current state cannot be read";
    return conflict("unusable-head", `${what}, so resources cannot be put into it. Roll back the whole state first.`);
  }
  if (head.lineage !== target.lineage) {
    return conflict(
      "different-lineage",
      `The current state and ${versionLabel(target)} have different lineages, so they are two unrelated states. Roll back the whole state, or import the resources.`,
    );
  }
  if (head.format === "v4" && target.format === "v4") return undefined;
  return conflict(
    "different-format",
    `Single resources can be restored only when both versions are in the format of Terraform 0.12 and later, and ${head.format === "v4" ? versionLabel(target) : "the current state"} is not. Roll back the whole state, or import the resources.`,
  );
}

const USES: Record<Repetition, string> = {
  count: "count",
  for_each: "for_each",
  neither: "neither count nor for_each",
};

function mixture({ block, restored, current }: MixedKeys): string {
  return `${block} used ${USES[restored]} then, and uses ${USES[current]} now`;
}

/** What else to tick, to be rid of the conflict that `whyNotRestore` names. */
export function remedyOf({ twins, mixedKeys, addresses }: Part): string[] {
  const others = twins.filter(({ certain }) => certain).map(({ other }) => other);
  const ticked = new Set(addresses);
  const wanted = others.length > 0 ? others : mixedKeys.map(({ block }) => block);
  return [...new Set(wanted)].filter((address) => !ticked.has(address));
}

export function whyNotRestore(part: Part, target: Version): ServiceError | undefined {
  const label = versionLabel(target);
  if (part.missing.length > 0) {
    const message = `Neither the current state nor ${label} has ${quoted(part.missing)}. Check the address, or choose another version.`;
    return new ServiceError("invalid", message, "bad-address");
  }
  // The audit log cannot be masked again, so it gets no address.
  const conflict = (code: string, summary: string, detail: string): ServiceError =>
    new ServiceError("conflict", `${summary} ${detail}`, code, summary);
  const twins = part.twins.filter(({ certain }) => certain);
  if (twins.length > 0) {
    const pairs = listed(twins.map(({ restored, other }) => `${restored} is the same object as ${other}`));
    return conflict(
      "same-object",
      "Two addresses would manage one object, and destroying either would destroy it.",
      `${pairs}. If it was moved, it is not lost: leave it out, or select both addresses to move it back.`,
    );
  }
  if (part.mixedKeys.length > 0) {
    return conflict(
      "mixed-keys",
      "One block would have instances with different kinds of key, which no configuration can give.",
      `${listed(part.mixedKeys.map(mixture))}. Select ${quoted(part.mixedKeys.map(({ block }) => block))} as a whole, or import the object under its new key.`,
    );
  }
  if (part.count > 0) return undefined;
  return conflict(
    "nothing-to-restore",
    `What is selected has the same values now as in ${label}, so there is nothing to restore.`,
    "Select something else, or choose another version. Only a whole rollback takes back a change to `private` alone.",
  );
}
