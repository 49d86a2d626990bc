/** A refused write beside the state that is stored now. Both are read from storage, and masked as any version is. */
import { eq } from "drizzle-orm";
import { authorize } from "@/lib/access/acts/authorize";
import type { Diff } from "@/lib/core/diff/model";
import { receiveDiff } from "@/lib/platform/diffs/large";
import { ServiceError } from "@/lib/platform/process/errors";
import { cached } from "@/lib/platform/runtime/cache";
import type { Context } from "@/lib/platform/runtime/context";
import { derivedId } from "@/lib/platform/runtime/ids";
import { type Runtime, sourceOf } from "@/lib/platform/runtime/runtime";
import type { StoredObject } from "@/lib/platform/storage/port/storage";
import { currentFacts } from "@/lib/state/masking/knowledge";
import { rulesStamp } from "@/lib/state/masking/stored-rules";
import { maskPaths } from "@/lib/state/masking/tables";
import { withinMemory } from "@/lib/state/sync/memory-budget";
import { appOf, getRefusedWrite, loadRefusedBytes } from "@/lib/writes/backend/refused";
import type { ListedRefusal, RefusedWrite } from "@/lib/writes/backend/tables";
import { type Outlook, type Sides, waysOn } from "./model";
import { type Files, recoveryTasks } from "./tasks";

export interface Comparison {
  write: ListedRefusal;
  outlook: Outlook;
  /** From the current state to the refused write. Null if they cannot be compared. */
  diff: Diff | null;
  /** Differs whenever the diff may. */
  stamp: string;
}

interface Read {
  diff: Diff | null;
  sides: Sides | null;
  serials: Record<"head" | "refused", number | null>;
  problem: string | null;
}

const NO_SERIALS = { head: null, refused: null };

export async function filesOf(runtime: Runtime, write: RefusedWrite, head: StoredObject | null): Promise<Files> {
  const { appId } = write;
  const [{ paths } = { paths: [] }] = await runtime.db.select().from(maskPaths).where(eq(maskPaths.appId, appId));
  const { view: facts, upTo: factsUpTo } = await currentFacts(runtime);
  return {
    refused: await loadRefusedBytes(runtime, write),
    head: head?.size ? head.bytes : undefined,
    passphrase: sourceOf(runtime, write).settings.passphrase,
    knowledge: { appId, paths, facts, factsUpTo },
  };
}

async function read(
  runtime: Runtime,
  write: RefusedWrite,
  head: StoredObject | null,
): Promise<{ value: Read; size: number }> {
  const compared = await withinMemory(runtime, write.size + (head?.size ?? 0), async () =>
    runtime.workers.run(recoveryTasks.compareRefusedWrite, await filesOf(runtime, write, head)),
  );
  if ("problem" in compared) return { value: { ...compared, diff: null, sides: null, serials: NO_SERIALS }, size: 1 };
  const { value: diff, size } = await receiveDiff(compared.diff);
  return { value: { ...compared, diff, problem: null }, size };
}

/** The caller has authorised the write. */
export async function compareWith(
  runtime: Runtime,
  write: ListedRefusal,
  head: StoredObject | null,
): Promise<Comparison> {
  const headStamp = head && derivedId(write.id, head.versionId, head.etag);
  const [marks] = await runtime.db.select().from(maskPaths).where(eq(maskPaths.appId, write.appId));
  const masking = [
    (await currentFacts(runtime)).upTo,
    marks?.paths.length,
    marks?.scrubsWanted,
    await rulesStamp(runtime.db),
  ];
  const stamp = derivedId(write.id, String(headStamp), masking.join(" "));
  // Damage can alter a value and leave the file readable, so nothing is shown of it.
  const damaged = write.cause === "bad-md5" || write.cause === "not-a-state";
  const { diff, sides, serials, problem }: Read = damaged
    ? { diff: null, sides: null, serials: NO_SERIALS, problem: null }
    : await cached(runtime, `refused ${stamp}`, () => read(runtime, write, head));
  const ahead = !head?.size || ((serials.refused ?? 0) > (serials.head ?? 0) && head.storedAt <= write.at);
  const outlook = {
    head: head && headStamp ? { stamp: headStamp, serial: serials.head, storedAt: head.storedAt.toISOString() } : null,
    ...waysOn({ damaged, sides, ahead }),
    problem,
    sides,
  };
  return { write, outlook, diff, stamp };
}

export async function compareRefusedWrite(context: Context, id: string): Promise<Comparison> {
  const act = { action: "view", attempt: "see a refused write" };
  const write = await getRefusedWrite(context, id, act.action, act.attempt);
  await authorize(context, { ...act, permission: "view", app: appOf(write) });
  const { runtime } = context;
  return compareWith(runtime, write, await sourceOf(runtime, write).storage.get(write.key));
}

/** For a page that is open, which must not be given parts of another diff than the one it began with. */
export async function diffOfRefusedWrite(
  context: Context,
  id: string,
  expectedHead: string | undefined,
): Promise<Diff> {
  const { diff, outlook } = await compareRefusedWrite(context, id);
  if (expectedHead && expectedHead !== (outlook.head?.stamp ?? "none")) throw headMoved();
  if (diff) return diff;
  throw new ServiceError("conflict", outlook.problem ?? "The refused write is damaged.", "unreadable");
}

export function headMoved(): ServiceError {
  return new ServiceError(
    "conflict",
    "The state has changed since you compared them. Compare them again.",
    "head-moved",
  );
}
