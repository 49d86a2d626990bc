/** Rules that point at places in a value. A guide follows the masker down and says when it has arrived. */
import { resourceOf } from "@/lib/terraform/address";
import { childOf, isList, isMap, type Path, type SecretReason, type Value } from "@/lib/terraform/value";
import type { MaskingRules, PathRule } from "./model";

export type Verdict = SecretReason | "exempt";

export interface Guide {
  readonly verdict: Verdict | undefined;
  step(key: string | number): Guide | undefined;
}

export const NO_GUIDES: readonly Guide[] = [];

export function stepAll(guides: readonly Guide[], key: string | number): readonly Guide[] {
  let next: Guide[] | undefined;
  for (const guide of guides) {
    const inner = guide.step(key);
    if (!inner) continue;
    next ??= [];
    next.push(inner);
  }
  return next ?? NO_GUIDES;
}

/** A set of paths. */
export class PathTree implements Guide {
  verdict: Verdict | undefined;
  readonly children = new Map<string, PathTree>();

  add(path: Path, verdict: Verdict): this {
    let node: PathTree = this;
    for (const step of path) {
      const child = node.children.get(String(step)) ?? new PathTree();
      node.children.set(String(step), child);
      node = child;
    }
    node.verdict = verdict;
    return this;
  }

  step(key: string | number): PathTree | undefined {
    return this.children.get(String(key));
  }
}

export function markGuide(marks: readonly Path[]): Guide {
  const tree = new PathTree();
  for (const path of marks) tree.add(path, "marked");
  return tree;
}

/** A state's mark that cannot be followed to its end covers the deepest node it reaches. */
export function reachableMarks(value: Value, marks: Path[]): Path[] {
  return marks.map((path) => {
    let node = value;
    for (const [depth, step] of path.entries()) {
      const child = isList(node) ? node[Number(step)] : isMap(node) ? childOf(node, String(step)) : undefined;
      if (child === undefined) return path.slice(0, depth);
      node = child;
    }
    return path;
  });
}

function wildcard(pattern: string): RegExp {
  const literals = pattern.split("*").map((part) => part.replace(/[\\^$.+?()[\]{}|]/g, "\\$&"));
  return new RegExp(`^${literals.join(".*")}$`, "s");
}

/** Matches the dotted path so far, with or without its list positions. */
function patternGuide(pattern: RegExp, verdict: Verdict, full = "", short = ""): Guide {
  const join = (path: string, key: string | number): string => (path ? `${path}.${key}` : String(key));
  return {
    verdict: pattern.test(full) || pattern.test(short) ? verdict : undefined,
    step: (key) => patternGuide(pattern, verdict, join(full, key), typeof key === "number" ? short : join(short, key)),
  };
}

/** The config file's rules, by address. An output is addressed as `output.NAME` and a variable as `var.NAME`. */
export function configGuides(rules: MaskingRules): (address: string) => Guide[] {
  const compile = (list: PathRule[], verdict: Verdict): { resource: RegExp; guide: Guide }[] =>
    list.map(({ resource, path }) => ({
      resource: wildcard(resource),
      guide: patternGuide(wildcard(path.replace(/\[(\d+|\*)\]/g, ".$1")), verdict),
    }));
  const compiled = [...compile(rules.mask, "config"), ...compile(rules.exempt, "exempt")];
  return (address) =>
    compiled
      .filter(({ resource }) => resource.test(address) || resource.test(resourceOf(address)))
      .map(({ guide }) => guide);
}
