/** Builders for tests. Files go through the real reader and masker. */

import { readFileSync } from "node:fs";
import { createHasher } from "@/lib/core/secrets/hasher";
import { maskPlan } from "@/lib/core/secrets/mask-plan";
import { maskStatePair } from "@/lib/core/secrets/mask-state";
import type { MaskingContext } from "@/lib/core/secrets/model";
import { NO_KNOWLEDGE } from "@/lib/core/secrets/model";
import { parseAddress } from "@/lib/core/terraform/address";
import type { Plan } from "@/lib/core/terraform/model";
import { readPlan, readState } from "@/lib/core/terraform/read";
import type { Diff } from "./model";
import { diffStates } from "./states";

type Fields = Record<string, unknown>;

const context: MaskingContext = {
  hasher: createHasher(Buffer.alloc(32, 1)),
  rules: { mask: [], exempt: [] },
  knowledge: NO_KNOWLEDGE,
};

/** A path under fixtures/, or a document. */
function bytesOf(source: string | Fields): Buffer {
  return typeof source === "string" ? readFileSync(`fixtures/${source}`) : Buffer.from(JSON.stringify(source));
}

export function planFrom(source: string | Fields): Plan {
  return maskPlan(readPlan(bytesOf(source)), context).plan;
}

export function stateDiffFrom(before: string | Fields, after: string | Fields, options?: { brief: boolean }): Diff {
  return diffStates(...maskStatePair(readState(bytesOf(before)), readState(bytesOf(after)), context), options);
}

/** An entry of `resource_changes`. Its action follows from which sides it has, unless `change` gives one. */
export function entry(address: string, before: Fields | null, after: Fields | null, change: Fields = {}): Fields {
  const { module, key, ...parts } = parseAddress(address) ?? {};
  const actions = [before === null ? "create" : after === null ? "delete" : "update"];
  return {
    address,
    ...parts,
    module_address: module || undefined,
    index: key,
    provider_name: "example",
    change: { actions, before, after, ...change },
  };
}

export function planWith(entries: Fields[], rest: Fields = {}): Plan {
  return planFrom({ format_version: "1.2", resource_changes: entries, ...rest });
}

/** A format 4 state of `[address, attributes, other fields of the instance]`. */
export function stateWith(objects: [string, Fields, Fields?][], rest: Fields = {}): Fields {
  const resources = objects.map(([address, attributes, fields]) => {
    const { module, key, ...parts } = parseAddress(address) ?? {};
    return {
      ...parts,
      module: module || undefined,
      provider: 'provider["example/example"]',
      instances: [{ index_key: key, attributes, ...fields }],
    };
  });
  return { version: 4, serial: 1, lineage: "one", resources, ...rest };
}
