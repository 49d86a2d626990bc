import { storable } from "@/lib/db/columns";
import type { Instance } from "@/lib/terraform/model";
import type { instances } from "./tables";

export type InstanceRow = Omit<typeof instances.$inferSelect, "appId" | "rules">;

export function toInstanceRow(instance: Instance): InstanceRow {
  return {
    id: instance.id,
    address: storable(instance.address),
    deposed: instance.deposed ? storable(instance.deposed) : null,
    module: storable(instance.module),
    mode: instance.mode,
    type: storable(instance.type),
    name: storable(instance.name),
    provider: storable(instance.provider),
    tainted: instance.tainted ?? false,
    body: JSON.stringify(instance),
  };
}

export function parseInstance(body: string): Instance {
  return JSON.parse(body) as Instance;
}
