/** What a plan's configuration says of an attribute. */
import { startsWith } from "@/lib/core/diff/equality";
import { resourceOf } from "@/lib/core/terraform/address";
import type { Plan } from "@/lib/core/terraform/model";
import { GIVEN_VALUE, partKey } from "@/lib/core/terraform/outline";
import type { Path } from "@/lib/core/terraform/value";

/** By block, what only the plan file's source tells. A block with neither is left out. */
export type Lifecycles = Record<string, { ignored: Path[]; dynamic: string[] }>;

export interface Configured {
  /** The block has the argument, or may make the nested block. */
  isMentioned(address: string, path: Path): boolean;
  /** If a plan then leaves the attribute alone, the configuration agrees with it or ignores it. */
  isSet(address: string, path: Path): boolean;
  isIgnored(address: string, path: Path): boolean;
  /** The source was read, so nothing is hidden in a dynamic block. */
  fromSource: boolean;
}

export function configuredIn({ outline, variables }: Plan, lifecycles: Lifecycles | undefined): Configured {
  const parts = new Map(outline?.rendered.map((part) => [partKey(part), part]));
  const blocks = new Map(Object.entries(lifecycles ?? {}));
  const given = new Set(variables.flatMap(({ name, value }) => (value === null ? [] : `var.${name} ${GIVEN_VALUE}`)));
  const keyOf = (address: string, [name]: Path): string => partKey({ block: resourceOf(address), name: String(name) });
  // A module passes on many variables that are null, which sets nothing.
  const mayBeNull = (used: string): boolean =>
    /(^|\.)var\.[^.]+ | for_each$/.test(used) ? !given.has(used) : /^module\.(\S+\.module\.)?[^.\s]+ /.test(used);
  return {
    fromSource: lifecycles !== undefined,
    isMentioned: (address, path) =>
      parts.has(keyOf(address, path)) || (blocks.get(resourceOf(address))?.dynamic.includes(String(path[0])) ?? false),
    isSet(address, path) {
      const part = parts.get(keyOf(address, path));
      if (!part || path.some((step) => typeof step === "number")) return false;
      return !lifecycles || !part.uses.some(mayBeNull);
    },
    isIgnored: (address, path) =>
      blocks.get(resourceOf(address))?.ignored.some((ignored) => startsWith(path, ignored)) ?? false,
  };
}
