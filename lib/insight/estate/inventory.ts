/** What the estate runs. */
import { eq } from "drizzle-orm";
import * as z from "zod";
import { authorizeList } from "@/lib/access/acts/authorize";
import type { Context } from "@/lib/platform/runtime/context";
import { appRef, appRefSchema } from "@/lib/state/apps/app-ref";
import { visibleApps } from "@/lib/state/apps/service";
import { apps, versions } from "@/lib/state/apps/tables";
import { estateApps } from "./tables";
import { builtSafely, catchUp } from "./upkeep";

export const inventoryKinds = ["terraform", "provider", "type", "module"] as const;
export type InventoryKind = (typeof inventoryKinds)[number];

const resources = z.number().describe("Instances of managed resources.");

/** One app's share of one Terraform version, provider, resource type or module. */
export const useSchema = z.object({ kind: z.enum(inventoryKinds), name: z.string(), app: appRefSchema, resources });
export type Use = z.infer<typeof useSchema>;

const entrySchema = z.object({ name: z.string(), apps: z.number(), resources });
export type InventoryEntry = z.infer<typeof entrySchema>;

export const inventorySchema = z.object({
  apps: z.number().describe("Those that hold a managed resource."),
  resources,
  kinds: z.record(z.enum(inventoryKinds), z.array(entrySchema)),
});
export type Inventory = z.infer<typeof inventorySchema>;

/** In the order of the apps' keys. Deleted and emptied apps run nothing. */
export async function listUses(context: Context): Promise<Use[]> {
  await authorizeList(context, "the inventory");
  await catchUp(context.runtime);
  const rows = await context.runtime.db
    .select({ app: appRef, holdings: estateApps.inventory, terraform: versions.terraformVersion })
    .from(apps)
    .innerJoin(estateApps, builtSafely)
    .innerJoin(versions, eq(versions.id, estateApps.stateId))
    .where(visibleApps(context))
    .orderBy(apps.key);
  const uses: Use[] = [];
  for (const { app, holdings, terraform } of rows) {
    const total = holdings.type.reduce((sum, [, count]) => sum + count, 0);
    if (total > 0) uses.push({ kind: "terraform", name: terraform ?? "unknown", app, resources: total });
    for (const kind of ["provider", "type", "module"] as const)
      for (const [name, resources] of holdings[kind]) uses.push({ kind, name, app, resources });
  }
  return uses;
}

const naturally = new Intl.Collator("en", { numeric: true }).compare;

/** An unknown version goes last. */
function numbered({ name }: InventoryEntry): string {
  return /^\d/.test(name) ? name : "";
}

function tally(uses: readonly Use[], kind: InventoryKind): InventoryEntry[] {
  const entries = new Map<string, InventoryEntry>();
  for (const use of uses) {
    if (use.kind !== kind) continue;
    const entry = entries.get(use.name) ?? { name: use.name, apps: 0, resources: 0 };
    entry.apps++;
    entry.resources += use.resources;
    entries.set(use.name, entry);
  }
  return [...entries.values()].sort((a, b) =>
    kind === "terraform" ? naturally(numbered(b), numbered(a)) : b.resources - a.resources || naturally(a.name, b.name),
  );
}

/** Terraform versions newest first, and the rest by size. */
export function summariseUses(uses: readonly Use[]): Inventory {
  const terraform = tally(uses, "terraform");
  return {
    apps: terraform.reduce((sum, entry) => sum + entry.apps, 0),
    resources: terraform.reduce((sum, entry) => sum + entry.resources, 0),
    kinds: { terraform, provider: tally(uses, "provider"), type: tally(uses, "type"), module: tally(uses, "module") },
  };
}

export function usesOf(uses: readonly Use[], { kind, name }: { kind?: InventoryKind; name?: string }): Use[] {
  return uses.filter((use) => (!kind || use.kind === kind) && (!name || use.name === name));
}
