import { and, eq, sql } from "drizzle-orm";
import { audited, nothingDone } from "@/lib/access/acts/audited";
import type { AuditEvent } from "@/lib/access/audit/record";
import type { ProviderSchema } from "@/lib/core/providers/model";
import { among } from "@/lib/platform/db/columns";
import type { Transaction } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { derivedId } from "@/lib/platform/runtime/ids";
import { Part, versions } from "@/lib/state/apps/tables";
import { orderReread } from "@/lib/state/masking/orders";
import { noteRuleChange, whileMaskingIsPaused } from "@/lib/state/masking/rules";
import { providerSchemas } from "@/lib/state/masking/tables";
import { changeMasking, maskingAct, SETTINGS_PATH } from "./act";
import { appsHolding } from "./concerned";
import type { Upload } from "./model";
import { controlTasks, type UploadedSchema } from "./tasks";

function schemaEvent(action: string, verb: string, { address, types, sensitivePaths }: UploadedSchema): AuditEvent {
  return {
    action: `masking.${action}-schema`,
    phrase: `${verb} the provider schema of {subject}`,
    subject: { label: address, href: SETTINGS_PATH },
    details: { types, sensitivePaths },
  };
}

/** Gives the number of apps. */
async function maskAgain(tx: Transaction, added: UploadedSchema[], removed: UploadedSchema[]): Promise<number> {
  await noteRuleChange(tx, { schemas: removed.map(({ compact }) => JSON.parse(compact) as ProviderSchema) });
  const appIds = await appsHolding(
    tx,
    [...added, ...removed].flatMap(({ typeNames }) => typeNames),
  );
  await orderReread(tx, appIds, Part.versions | Part.plans);
  // What a version changed depends on which lists are sets.
  await tx
    .update(versions)
    .set({ summary: null })
    .where(and(among(versions.appId, appIds), eq(versions.reread, true)));
  return appIds.length;
}

/** Takes the output of `providers schema -json`. Each provider in it replaces the one stored under its address. */
export function uploadSchemas(context: Context, read: () => Promise<Uint8Array>): Promise<Upload> {
  const { runtime, actor } = context;
  return changeMasking(context, maskingAct("add-schema", "upload a provider schema"), async () => {
    const given = await runtime.workers.run(controlTasks.compactUpload, await read());
    const providers = given.map(({ address }) => ({ id: derivedId(address), address }));
    return whileMaskingIsPaused(runtime, async (tx) => {
      const stored = await tx
        .select()
        .from(providerSchemas)
        .where(
          among(
            providerSchemas.id,
            providers.map(({ id }) => id),
          ),
        );
      const changed = given.filter(({ compact }) => !stored.some((old) => old.compact === compact));
      if (changed.length === 0) return nothingDone({ providers, apps: 0 });
      const replaced = stored.filter((old) => changed.some(({ address }) => address === old.address));
      for (const schema of changed) {
        const row = { ...schema, id: derivedId(schema.address), uploadedBy: actor.name, uploadedAt: sql`now()` };
        await tx.insert(providerSchemas).values(row).onConflictDoUpdate({ target: providerSchemas.id, set: row });
      }
      const apps = await maskAgain(tx, changed, replaced);
      const events = changed.map((schema) =>
        schemaEvent("add", replaced.some(({ address }) => address === schema.address) ? "replaced" : "added", schema),
      );
      return audited(tx, context, events, { providers, apps });
    });
  });
}

export function removeSchema(context: Context, id: string): Promise<void> {
  return changeMasking(context, maskingAct("remove-schema", "remove a provider schema"), () =>
    whileMaskingIsPaused(context.runtime, async (tx) => {
      const [removed] = await tx.delete(providerSchemas).where(eq(providerSchemas.id, id)).returning();
      if (!removed) throw new ServiceError("not-found", "There is no such schema. GET /api/v1/masking lists them.");
      await maskAgain(tx, [], [removed]);
      return audited(tx, context, schemaEvent("remove", "removed", removed));
    }),
  );
}
