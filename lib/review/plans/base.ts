import { and, desc, eq, sql } from "drizzle-orm";
import { isExternal } from "@/lib/core/terraform/external-state";
import { appLabel } from "@/lib/core/terraform/workspace";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { listApps } from "@/lib/state/apps/service";
import type { App } from "@/lib/state/apps/tables";
import { type Version, versions } from "@/lib/state/apps/tables";
import type { PlanMeta } from "./meta";
import type { Revision } from "./tables";

export type Base = Pick<Revision, "base" | "baseVersionId" | "baseSerial" | "baseLineage">;

type Stamp = Pick<PlanMeta, "lineage" | "serial">;

/** As Terraform decides whether a saved plan is stale. Undefined when there is too little to tell. */
function agrees(head: Version | undefined, { lineage, serial }: Stamp): boolean | undefined {
  if (lineage === undefined && serial === undefined) return undefined;
  if (!head || head.status === "deleted" || head.status === "empty") return !lineage && !serial;
  if (head.serial === null) return undefined;
  if (lineage && lineage !== head.lineage) return false;
  if (serial === undefined) return undefined;
  if (serial !== head.serial) return false;
  // A first plan has serial 0 and no lineage. Any other serial confirms nothing by itself.
  return lineage || serial === 0 ? true : undefined;
}

/** Says which state a plan was made against. `head` has just been read from the bucket. */
export async function baseOf(context: Context, app: App, head: Version | undefined, stamp: Stamp): Promise<Base> {
  if (isExternal(app))
    return {
      base: "external",
      baseVersionId: null,
      baseSerial: stamp.serial ?? null,
      baseLineage: stamp.lineage ?? null,
    };
  const agreement = agrees(head, stamp);
  if (agreement !== false) {
    return {
      base: agreement ? "confirmed" : "assumed",
      baseVersionId: head?.id ?? null,
      baseSerial: head?.serial ?? null,
      baseLineage: head?.lineage ?? null,
    };
  }
  const { lineage, serial } = stamp;
  const mismatch = { base: "mismatch", baseSerial: serial ?? null, baseLineage: lineage ?? null } as const;
  if (!lineage) return { ...mismatch, baseVersionId: null };
  const own = await context.runtime.db
    .select({ id: versions.id, serial: versions.serial })
    .from(versions)
    .where(and(eq(versions.appId, app.id), eq(versions.lineage, lineage)))
    .orderBy(sql`${versions.serial} is distinct from ${serial ?? null}`, desc(versions.position))
    .limit(1);
  const [other] = own.length > 0 ? [] : (await listApps(context, { lineage, limit: 1 })).items;
  if (other) {
    const message = `This plan was made against the state of ${appLabel(other.app)}, not of ${appLabel(app)}. Submit it there, with --app ${other.app.qualifier ? other.app.id : other.app.key}.`;
    throw new ServiceError("conflict", message, "wrong-app");
  }
  return { ...mismatch, baseVersionId: own.find((version) => version.serial === serial)?.id ?? null };
}
