import { recognitionOf } from "@/lib/core/diff/recognition";
import type { Instance } from "@/lib/core/terraform/model";
import { inBatchesOf } from "@/lib/platform/db/bulk";
import { storable } from "@/lib/platform/db/columns";
import { type Elements, encodeElements } from "@/lib/platform/db/text-array";
import type { instances } from "./tables";

export type InstanceRow = Omit<typeof instances.$inferSelect, "appId" | "rules">;

const FIELDS = [
  "id",
  "address",
  "deposed",
  "module",
  "mode",
  "type",
  "name",
  "provider",
  "tainted",
  "body",
  "recognition",
] as const;

/** Keeps each statement short, since the embedded database runs one at a time. */
export const BYTES_PER_STATEMENT = 500_000;

/** Rows of one app, ready for the database, so that the thread that answers requests need not look inside. */
export interface EncodedRows {
  count: number;
  bytes: number;
  /** In the order of the table's columns. */
  columns: Elements[];
}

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
    recognition: recognitionOf(instance),
  };
}

function* rowsOf(all: readonly Instance[]): Generator<InstanceRow> {
  for (const instance of all) yield toInstanceRow(instance);
}

export function encodeInstances(all: readonly Instance[]): EncodedRows[] {
  return Array.from(
    inBatchesOf(rowsOf(all), ({ body }) => body.length, BYTES_PER_STATEMENT),
    (rows) => ({
      count: rows.length,
      bytes: rows.reduce((sum, { body }) => sum + body.length, 0),
      columns: FIELDS.map((field) => encodeElements(rows.map((row) => row[field]))),
    }),
  );
}

export function parseInstance(body: string): Instance {
  return JSON.parse(body) as Instance;
}
