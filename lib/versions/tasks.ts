import { storable } from "@/lib/db/columns";
import { type Diff, objectKey } from "@/lib/diff/model";
import { diffStates } from "@/lib/diff/states";
import type { Check, Instance, Output, StateHeader } from "@/lib/terraform/model";
import { parseInstance } from "./instance-rows";
import type { Summary, versionChanges } from "./tables";

/** One side of a comparison. Instances that both sides have may be left out. */
export interface StoredSide extends Partial<StateHeader> {
  bodies: string[];
  outputs: Output[];
  checks: Check[];
}

export type ChangeRow = Omit<typeof versionChanges.$inferSelect, "versionId" | "appId">;

export interface Summarised {
  summary: Summary;
  changes: ChangeRow[];
}

function parseSide({ bodies, ...side }: StoredSide): Omit<StoredSide, "bodies"> & { instances: Instance[] } {
  return { ...side, instances: bodies.map(parseInstance) };
}

/** As JSON, which crosses to the main thread far quicker than the objects would. */
export function diffStored(pair: { before: StoredSide; after: StoredSide }): string {
  return JSON.stringify(diffStates(parseSide(pair.before), parseSide(pair.after)) satisfies Diff);
}

function summarise(pair: { before: StoredSide; after: StoredSide }): Summarised {
  const [before, after] = [parseSide(pair.before), parseSide(pair.after)];
  const { counts, changes, outputs } = diffStates(before, after, { brief: true });
  const [beforeIds, afterIds] = [before, after].map(
    (side) => new Map(side.instances.map((instance) => [objectKey(instance), instance.id])),
  );
  return {
    summary: {
      ...counts,
      move: changes.filter((change) => change.previousAddress).length,
      data: changes.filter((change) => change.mode === "data").length,
      outputs: outputs.length,
    },
    changes: changes.map(({ key, address, deposed, previousAddress, action }) => ({
      address: storable(address),
      deposed: deposed ? storable(deposed) : null,
      previousAddress: previousAddress ? storable(previousAddress) : null,
      action,
      beforeId:
        action === "create"
          ? null
          : (beforeIds?.get(objectKey({ address: previousAddress ?? address, deposed })) ?? null),
      afterId: action === "delete" ? null : (afterIds?.get(key) ?? null),
    })),
  };
}

export function summariseStored(pairs: { before: StoredSide; after: StoredSide }[]): Summarised[] {
  return pairs.map(summarise);
}
