/** Small states and plans for the tests of this folder. */

import type { Instance, Plan } from "@/lib/core/terraform/model";
import { type RawState, readPlan, readState } from "@/lib/core/terraform/read";
import { toPlain, toShown } from "@/lib/core/terraform/shown";
import type { Value, ValueMap } from "@/lib/core/terraform/value";
import { FactTable } from "./fact-table";
import { packFinder, unpackFact } from "./facts";
import { createHasher } from "./hasher";
import { maskPlan } from "./mask-plan";
import { maskState } from "./mask-state";
import type { Lessons, MaskingContext } from "./model";
import { NO_KNOWLEDGE } from "./model";

export const hasher = createHasher(new Uint8Array(32).fill(7));

const APP = "a1";
export const OTHER_APP = "b2";

export function contextWith(parts: Partial<MaskingContext> = {}): MaskingContext {
  return { hasher, rules: { mask: [], exempt: [] }, knowledge: NO_KNOWLEDGE, ...parts };
}

export interface Sample {
  attributes: object;
  type?: string;
  name?: string;
  key?: string | number;
  /** Dotted paths. */
  marks?: string[];
}

export function stateOf(samples: Sample[], outputs: object = {}): RawState {
  const resources = samples.map(({ attributes, type = "thing", name, key, marks = [] }, at) => ({
    mode: "managed",
    type,
    name: name ?? `r${at}`,
    instances: [
      {
        index_key: key,
        attributes,
        sensitive_attributes: marks.map((path) => path.split(".").map((value) => ({ type: "get_attr", value }))),
      },
    ],
  }));
  return readState(Buffer.from(JSON.stringify({ version: 4, serial: 1, lineage: "l", outputs, resources })));
}

export function planOf(fields: object, context: MaskingContext = contextWith()): Plan {
  const document = { format_version: "1.2", planned_values: {}, ...fields };
  return maskPlan(readPlan(Buffer.from(JSON.stringify(document))), context).plan;
}

/** As a person sees it. */
export function seen(value: Value | undefined): unknown {
  return value === undefined ? undefined : toPlain(toShown(value));
}

export const HIDDEN = "(sensitive)";
/** Every encoding has something to do with it. */
export const SECRET = 'Zx9<q"r>&w 7/Lm+%é';

export function base64(text: string): string {
  return Buffer.from(text).toString("base64");
}

export function masked(samples: Sample[], context: MaskingContext = contextWith()): Instance[] {
  return maskState(stateOf(samples), context).state.instances;
}

export function show(attributes: object, extra: Partial<Sample> = {}, context?: MaskingContext): unknown {
  return seen(masked([{ attributes, ...extra }], context)[0]?.attributes);
}

/** What becomes of a text in a state where another resource marks the secret. */
export function copyOf(text: string, secret: string = SECRET): Value | undefined {
  const [holder] = masked([{ attributes: { text } }, { attributes: { s: secret }, marks: ["s"] }]);
  return (holder?.attributes as ValueMap | undefined)?.text;
}

/** What a server would know of an app once it had stored these lessons. */
export function knowing(lessons: Lessons[], appId = APP): MaskingContext {
  const table = new FactTable();
  for (const fact of lessons.flatMap(({ facts }) => facts))
    table.add(unpackFact({ ...fact, finder: packFinder(fact, hasher) }, hasher), APP);
  const paths = appId === APP ? lessons.flatMap((one) => one.paths) : [];
  return contextWith({ knowledge: { appId, paths, facts: table.view() } });
}

export function lessonsOf(samples: Sample[], outputs: object = {}): Lessons {
  return maskState(stateOf(samples, outputs), contextWith()).lessons();
}

/** With the value in place of each `%s`. */
export function filled<T>(attributes: T, value: string): T {
  return JSON.parse(JSON.stringify(attributes).replaceAll("%s", value));
}

/** In a state of format 3. */
export function showFlat(attributes: Record<string, string>, type = "thing"): unknown {
  const modules = [{ path: ["root"], resources: { [`${type}.a`]: { type, primary: { attributes } } } }];
  const { state } = maskState(readState(Buffer.from(JSON.stringify({ version: 3, modules }))), contextWith());
  return seen(state.instances[0]?.attributes);
}
