/** Providers repeat what they were given in other attributes, and Terraform's marks do not follow it there. */
import { entriesOf, isList, isMap, type Path, type Unmasked } from "@/lib/core/terraform/value";
import { type Guide, PathTree, stepTo } from "./guides";
import { canSpread } from "./values";

/** An attribute, and those that repeat it path for path in whichever provider has them. */
const ECHOES = new Map([
  ["manifest", ["object"]],
  ["tags", ["tags_all"]],
  ["labels", ["effective_labels", "terraform_labels"]],
  ["annotations", ["effective_annotations"]],
]);

export function withEchoes(type: string, marks: readonly Path[]): readonly Path[] {
  let all: Path[] | undefined;
  for (const [at, path] of marks.entries()) {
    const echoes = type === "terraform_data" && path[0] === "input" ? ["output"] : ECHOES.get(String(path[0]));
    if (echoes) all ??= marks.slice(0, at);
    all?.push(path, ...(echoes ?? []).map((echo) => [echo, ...path.slice(1)]));
  }
  return all ?? marks;
}

function childrenOf(node: Unmasked): [step: string, child: Unmasked][] {
  if (isList(node)) return node.map((item, at) => [stepTo(at, item), item]);
  return isMap(node) ? entriesOf(node) : [];
}

/** Each string and number below the top level, known by its nearest key and its value. */
function eachLeaf(node: Unmasked, path: string[], key: string, meet: (leaf: string, path: string[]) => void): void {
  if (typeof node === "number" || (typeof node === "string" && node !== "")) {
    // What can spread is found as a copy wherever it stands.
    if (path.length > 1 && !(typeof node === "string" && canSpread(node))) meet(`${key}=${node}`, path);
  } else
    for (const [step, child] of childrenOf(node)) eachLeaf(child, [...path, step], isList(node) ? key : step, meet);
}

/** A marked value that is too plain to follow, where another attribute has it under the same key. */
export function repeatGuides(value: Unmasked, marks: readonly Path[]): Guide[] {
  const nested = marks.filter((path) => path.length > 1);
  if (nested.length === 0) return [];
  const marked = new Set(nested.map((path) => JSON.stringify(path)));
  const sources = new Map<string, string | undefined>();
  const owners = new Set(nested.map(([name]) => name));
  for (const [name, child] of childrenOf(value)) {
    if (!owners.has(name)) continue;
    eachLeaf(child, [name], name, (leaf, path) => {
      if (marked.has(JSON.stringify(path))) sources.set(leaf, name);
    });
  }
  if (sources.size === 0) return [];
  const tree = new PathTree();
  eachLeaf(value, [], "", (leaf, path) => {
    if (sources.has(leaf) && sources.get(leaf) !== path[0]) tree.add(path, "copy");
  });
  return [tree];
}

/** Helm's `a.b\.c[0]` is the steps `a`, `b.c` and `0`. */
function helmPath(name: string): string[] {
  return (name.match(/(?:\\.|[^\\.[\]]){1,256}/g) ?? []).map((step) => step.replace(/\\(.)/g, "$1"));
}

function byPosition(tree: PathTree): Guide {
  return {
    verdict: tree.verdict,
    step: (key) => {
      const child = tree.children.get(String(key));
      return child && byPosition(child);
    },
  };
}

/** A release repeats each setting at its path in `metadata.values`, parsed and so not letter for letter. */
export function helmSettingGuides(value: Unmasked, marks: readonly Path[]): Guide[] {
  if (!isMap(value) || !value.metadata) return [];
  const tree = new PathTree();
  for (const block of ["set_sensitive", "set", "set_list", "set_string"]) {
    const settings = value[block];
    const marked = new Set(marks.flatMap(([name, item]) => (name === block ? [item] : [])));
    for (const [step, setting] of isList(settings) ? childrenOf(settings) : []) {
      const secret = block === "set_sensitive" || marked.has(undefined) || marked.has(step);
      if (!secret || !isMap(setting) || typeof setting.name !== "string") continue;
      for (const metadata of [["metadata"], ["metadata", 0]])
        tree.add([...metadata, "values", ...helmPath(setting.name)], "copy");
    }
  }
  return tree.children.size > 0 ? [byPosition(tree)] : [];
}
