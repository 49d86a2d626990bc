import { objectKey } from "@/lib/core/diff/model";
import { Proof, recognitionOf } from "@/lib/core/diff/recognition";
import { diffStates } from "@/lib/core/diff/states";
import { inBatches } from "@/lib/core/lists/in-batches";
import type { Check, Instance, Output, StateHeader } from "@/lib/core/terraform/model";
import { storable } from "@/lib/platform/db/columns";
import { type Elements, encodeElements } from "@/lib/platform/db/text-array";
import { type SentDiff, sendDiff } from "@/lib/platform/diffs/large";
import type { TaskTools } from "@/lib/platform/workers/task";
import { defineTasks } from "@/lib/platform/workers/task";
import { parseInstance } from "./instance-rows";
import type { Summary, versionChanges } from "./tables";

/** One side of a comparison. Instances that both sides have may be left out. */
export interface StoredSide extends Partial<StateHeader> {
  bodies: string[];
  outputsJson: string;
  checks: Check[];
}

type ParsedSide = Omit<StoredSide, "bodies" | "outputsJson"> & { instances: Instance[]; outputs: Output[] };

type Pair = { before: StoredSide; after: StoredSide };

type ChangeRow = typeof versionChanges.$inferSelect;

/** The later version of a pair. */
type Owner = Pick<ChangeRow, "appId" | "versionId">;

export interface Summarised {
  summaries: Summary[];
  /** Rows of `version_changes`: for each statement, its columns in the table's order. */
  changes: Elements[][];
}

const CHANGE_FIELDS = [
  "versionId",
  "appId",
  "address",
  "deposed",
  "previousAddress",
  "action",
  "beforeId",
  "afterId",
  "object",
  "proof",
] as const;
const CHANGES_PER_STATEMENT = 1000;

function parseSide({ bodies, outputsJson, ...side }: StoredSide): ParsedSide {
  return { ...side, instances: bodies.map(parseInstance), outputs: JSON.parse(outputsJson) };
}

function diffStored(pair: Pair, { rules: { schemas } }: TaskTools): SentDiff {
  return sendDiff(diffStates(parseSide(pair.before), parseSide(pair.after), { schemas }));
}

/** An instance that was read without its attributes brings its recognition with it. */
function traceable(
  instance: (Instance & { recognition?: string }) | undefined,
  { hasher }: TaskTools,
): Pick<ChangeRow, "object" | "proof"> {
  const [key, proof] = instance ? (instance.recognition ?? recognitionOf(instance)).split(" ") : [];
  if (!key || !proof) return { object: null, proof: null };
  return { object: hasher.structure(key), proof: proof in Proof ? proof : hasher.structure(proof) };
}

function summarise(
  { appId, versionId, ...pair }: Pair & Owner,
  tools: TaskTools,
): { summary: Summary; changes: ChangeRow[] } {
  const [before, after] = [parseSide(pair.before), parseSide(pair.after)];
  const { counts, changes, outputs } = diffStates(before, after, { brief: true, schemas: tools.rules.schemas });
  const [earlier, later] = [before, after].map(
    (side) => new Map(side.instances.map((instance) => [objectKey(instance), instance])),
  );
  return {
    summary: {
      ...counts,
      move: changes.filter((change) => change.previousAddress).length,
      data: changes.filter((change) => change.mode === "data").length,
      outputs: outputs.length,
    },
    changes: changes.map(({ key, address, deposed, previousAddress, action }) => ({
      appId,
      versionId,
      address: storable(address),
      deposed: deposed ? storable(deposed) : null,
      previousAddress: previousAddress ? storable(previousAddress) : null,
      action,
      beforeId:
        action === "create"
          ? null
          : (earlier?.get(objectKey({ address: previousAddress ?? address, deposed }))?.id ?? null),
      afterId: action === "delete" ? null : (later?.get(key)?.id ?? null),
      ...traceable(action === "create" ? later?.get(key) : action === "delete" ? earlier?.get(key) : undefined, tools),
    })),
  };
}

function summariseStored(pairs: (Pair & Owner)[], tools: TaskTools): Summarised {
  const results = pairs.map((pair) => summarise(pair, tools));
  const rows = results.flatMap(({ changes }) => changes);
  return {
    summaries: results.map(({ summary }) => summary),
    changes: Array.from(inBatches(rows, CHANGES_PER_STATEMENT), (batch) =>
      CHANGE_FIELDS.map((field) => encodeElements(batch.map((row) => row[field]))),
    ),
  };
}

export const versionTasks = defineTasks({ diffStored, summariseStored });
