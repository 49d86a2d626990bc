import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { entry } from "@/lib/core/diff/testing";

type Fields = Record<string, unknown>;

/** A plan of the real AWS provider. See fixtures/drift. */
export function recorded(tool: string, name: string): Fields {
  return JSON.parse(gunzipSync(readFileSync(`fixtures/drift/${tool}/${name}.json.gz`)).toString());
}

export interface Thing {
  stored: Fields;
  /** As stored, unless given. Null if it was deleted. */
  real?: Fields | null;
  /** As stored, unless given. */
  planned?: Fields;
  /** The arguments that its block has. */
  sets?: string[];
}

const differ = (a: unknown, b: unknown): boolean => JSON.stringify(a) !== JSON.stringify(b);

/** A plan's JSON, from each object's three forms. */
export function planOfThings(things: Record<string, Thing>, { refreshOnly, ...rest }: Fields = {}): Fields {
  const all = Object.entries(things).map(([address, { stored, real = stored, planned = stored, sets = [] }]) => ({
    ...{ address, stored, real, planned, sets },
    identity: { ...entry(address, stored, stored), change: undefined },
  }));
  const expressionsOf = (sets: string[]): Fields =>
    Object.fromEntries(sets.map((name) => [name, { constant_value: 1 }]));
  const resources = all.flatMap(({ identity, real }) => (real ? { ...identity, values: real } : []));
  return {
    format_version: "1.2",
    prior_state: { values: { root_module: { resources } } },
    configuration: {
      root_module: { resources: all.map(({ address, sets }) => ({ address, expressions: expressionsOf(sets) })) },
    },
    resource_drift: all.flatMap(({ address, stored, real }) =>
      differ(stored, real) ? entry(address, stored, real) : [],
    ),
    resource_changes: refreshOnly
      ? []
      : all.map(({ address, real, planned }) =>
          entry(address, real, planned, differ(real, planned) ? {} : { actions: ["no-op"] }),
        ),
    ...rest,
  };
}

export function bytesOf(document: Fields): Buffer {
  return Buffer.from(JSON.stringify(document));
}
