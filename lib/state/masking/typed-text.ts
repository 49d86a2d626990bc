/** The one way in for what people and their pipelines write. Each function takes a JSON value and masks its strings. */

import { type Audited, audited } from "@/lib/access/acts/audited";
import type { AuditEvent, AuditedApp } from "@/lib/access/audit/record";
import type { EntryTexts } from "@/lib/access/audit/tables";
import type { Knowledge, Lessons } from "@/lib/core/secrets/model";
import type { Typed } from "@/lib/core/secrets/typed";
import type { Transaction } from "@/lib/platform/db/database";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { readApp } from "@/lib/state/apps/service";
import { Part } from "@/lib/state/apps/tables";
import { currentFacts, learn } from "./knowledge";
import { admit, type Draft, draftAll, type Masked } from "./mask-and-store";
import { rulesId } from "./rules";
import { addToSketches } from "./sketches";
import { type MaskedTexts, maskingTasks } from "./tasks";

/** Gives the masked text. It locks the app's row, so call it before a plan's row is locked. */
export type AdmitTyped<T> = (tx: Transaction) => Promise<Typed<T>>;

/** `beside` is what a file that comes with the text teaches, since a plan's title may quote the plan. */
export async function draftTyped<T>(
  runtime: Runtime,
  appId: string,
  texts: T,
  beside?: Lessons,
): Promise<AdmitTyped<T>> {
  const mask = async (knowledge: Knowledge): Promise<MaskedTexts<T>> =>
    (await runtime.workers.run(maskingTasks.maskTypedText, { texts, knowledge })) as MaskedTexts<T>;
  // If the file must be masked again, its own draft finds that out too.
  if (beside)
    await learn(
      runtime,
      beside.facts.map((fact) => ({ appId, fact, factsUpTo: beside.factsUpTo ?? 0 })),
      rulesId(runtime),
    );
  const indexed = (await readApp(runtime.db, { appId })).length > 0;
  const [draft] = indexed ? await draftAll(runtime, [appId], (knowledge) => Promise.all(knowledge.map(mask))) : [];
  if (!draft) {
    // A key can be locked or imported before it is an app. Its sketch waits for it.
    const result = await mask({ appId, paths: [], facts: (await currentFacts(runtime)).view });
    return async (tx) => {
      await addToSketches(tx, Part.typedText, new Map([[appId, result.lessons.grams]]));
      return result.texts;
    };
  }
  return async (tx) => (await admitTyped(tx, runtime, draft)).texts;
}

/** For text that a task of its own has masked. It locks the app's row. */
export async function admitTyped<Result extends Masked>(
  tx: Transaction,
  runtime: Runtime,
  draft: Draft<Result>,
): Promise<Result> {
  await admit(tx, runtime, Part.typedText, [draft], "scrub");
  return draft.result;
}

/** Wherever `store` puts the text, the scrub of typed text must list the place. */
export async function storeTyped<T, Stored>(
  runtime: Runtime,
  appId: string,
  texts: T,
  store: (tx: Transaction, texts: Typed<T>) => Promise<Stored>,
): Promise<Stored> {
  const admitTexts = await draftTyped(runtime, appId, texts);
  return runtime.db.transaction(async (tx) => store(tx, await admitTexts(tx)));
}

/** The same for a text about several indexed apps, which any of their secrets may be in. There must be at least one. */
export async function storeTypedForAll<T, Stored>(
  runtime: Runtime,
  appIds: string[],
  texts: T,
  store: (tx: Transaction, texts: Typed<T>) => Promise<Stored>,
): Promise<Stored> {
  const drafts = await draftAll(runtime, appIds, (knowledge) =>
    runtime.workers.run(maskingTasks.maskTypedTextInTurn, { texts, knowledge }),
  );
  return runtime.db.transaction(async (tx) => {
    await admit(tx, runtime, Part.typedText, drafts, "scrub");
    return store(tx, drafts.at(-1)?.result.texts as Typed<T>);
  });
}

/** Like `auditedAlone`, with text that is kept beside the entry. */
export function auditedWithTexts(
  context: Context,
  event: AuditEvent & { app: AuditedApp },
  given: EntryTexts,
): Promise<Audited<void>> {
  return storeTyped(context.runtime, event.app.id, given, (tx, texts) => audited(tx, context, { ...event, texts }));
}

/** For text that is only shown or compared, by app. The id "" stands for no app. */
export async function maskedByApp<T>(runtime: Runtime, byApp: ReadonlyMap<string, T>): Promise<Typed<T>[]> {
  const { view: facts } = await currentFacts(runtime);
  const inputs = Array.from(byApp, ([appId, texts]) => ({ texts, knowledge: { appId, paths: [], facts } }));
  return (await runtime.workers.run(maskingTasks.maskTypedTextOfApps, inputs)) as Typed<T>[];
}

export async function maskedNow<T>(runtime: Runtime, appId: string, texts: T): Promise<Typed<T>> {
  const [masked] = await maskedByApp(runtime, new Map([[appId, texts]]));
  return masked as Typed<T>;
}
