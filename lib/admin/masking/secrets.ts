/** An admin says that a readable value is secret. It goes to a worker, and never to the database or into a message. */
import { audited, nothingDone } from "@/lib/access/acts/audited";
import { authorize } from "@/lib/access/acts/authorize";
import type { NewFact } from "@/lib/core/secrets/model";
import { MIN_SPREAD_LENGTH } from "@/lib/core/secrets/values";
import { plural } from "@/lib/core/text/words";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { getApp } from "@/lib/state/apps/service";
import { Part } from "@/lib/state/apps/tables";
import { currentFacts, learnDeclared } from "@/lib/state/masking/knowledge";
import { whileMaskingIsPaused } from "@/lib/state/masking/rules";
import { bodyBatches } from "@/lib/state/masking/scrub-app";
import { sketchPages } from "@/lib/state/masking/sketches";
import { declaredSecrets } from "@/lib/state/masking/tables";
import { maskingTasks } from "@/lib/state/masking/tasks";
import { changeMasking, maskingAct } from "./act";
import { whyNotFollowed } from "./followable";
import type { Reach, SecretInput } from "./model";
import { ruleFrom, storeRule } from "./rules";
import { controlTasks } from "./tasks";

const DECLARING = maskingAct("declare", "mark a value as secret");

/** A value in more than these is as likely a project's name or an account's id. */
const USUAL = { apps: 3, resources: 10 };

async function appsThatMayHold({ db, workers }: Runtime, facts: NewFact[]): Promise<Set<string>> {
  const probes = facts.flatMap(({ probe }) => (probe ? [{ appId: "", probe }] : []));
  const appIds = new Set<string>();
  for await (const sketches of sketchPages(db)) {
    const hits = await workers.run(maskingTasks.probeSketches, { sketches, probes });
    for (const [index, { appId, part }] of sketches.entries())
      if (hits[index] && part === Part.versions) appIds.add(appId);
  }
  return appIds;
}

async function refuseIfWidespread(runtime: Runtime, text: string, facts: NewFact[]): Promise<void> {
  const [apps, resources] = [new Set<string>(), new Set<string>()];
  for (const appId of await appsThatMayHold(runtime, facts)) {
    for await (const bodies of bodyBatches(runtime.db, appId)) {
      for (const address of await runtime.workers.run(controlTasks.holdersOf, { text, bodies })) {
        apps.add(appId);
        resources.add(`${appId} ${address}`);
      }
      if (apps.size <= USUAL.apps && resources.size <= USUAL.resources) continue;
      const reach = `at least ${plural(resources.size, "resource")} of ${plural(apps.size, "app")}`;
      throw new ServiceError(
        "conflict",
        `This value stands in ${reach}, as a name or an id would. Confirm that it is secret.`,
        "widespread",
      );
    }
  }
}

export async function previewSecret(context: Context, value: string): Promise<Reach> {
  await authorize(context, DECLARING);
  return { whyNotFollowed: whyNotFollowed(value) ?? null, onlyAsWord: value.length < MIN_SPREAD_LENGTH };
}

export function markAsSecret(
  context: Context,
  { app: appId, value, keepMasking, evenIfWidespread }: SecretInput,
): Promise<void> {
  const { runtime } = context;
  return changeMasking(context, DECLARING, async () => {
    const app = await getApp(context, appId);
    const fault = whyNotFollowed(value);
    if (fault)
      throw new ServiceError("invalid", `This value cannot be masked everywhere. ${fault} Mask its path with a rule.`);
    const rule = keepMasking && ruleFrom(context, { ...keepMasking, kind: "mask", app: app.id });
    if (rule && `${rule.resource}.${rule.path}`.includes(value.trim()))
      throw new ServiceError(
        "invalid",
        "The path holds the value itself, so a rule would show it. Mark the value without one.",
      );
    const { view, upTo } = await currentFacts(runtime);
    const facts = await runtime.workers.run(controlTasks.factsOfSecret, { text: value, facts: view });
    if (!evenIfWidespread) await refuseIfWidespread(runtime, value, facts);
    return whileMaskingIsPaused(runtime, async (tx) => {
      await learnDeclared(
        tx,
        runtime,
        facts.map((fact) => ({ appId: app.id, fact, factsUpTo: upTo })),
      );
      const declared = await tx
        .insert(declaredSecrets)
        .values({ digest: runtime.hasher.text(value) })
        .onConflictDoNothing()
        .returning();
      const events = [
        ...declared.map(() => ({ action: "masking.declare", phrase: "marked a value in {app} as secret", app })),
        ...(rule ? await storeRule(tx, rule, app) : []),
      ];
      return events.length > 0 ? audited(tx, context, events) : nothingDone();
    });
  });
}
