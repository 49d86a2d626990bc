/** A version's resources as a module tree, flattened into the rows that are visible. */
import { moduleSteps } from "@/lib/core/terraform/address";

/** An object's key, the length of the module's part of it, and whether it is tainted. Compact, as there may be thousands. */
export type OutlineEntry = [key: string, moduleLength: number, tainted?: 1];

export type TreeRow =
  | { kind: "module"; key: string; label: string; depth: number; count: number; open: boolean }
  | { kind: "resource"; key: string; label: string; depth: number; tainted: boolean };

interface ModuleNode {
  label: string;
  count: number;
  resources: OutlineEntry[];
  parent?: ModuleNode;
  children: Map<string, ModuleNode>;
}

function newNode(label: string, parent?: ModuleNode): ModuleNode {
  return { label, parent, count: 0, resources: [], children: new Map() };
}

function buildTree(entries: readonly OutlineEntry[]): ModuleNode {
  const root = newNode("");
  const nodes = new Map([["", root]]);
  function nodeOf(module: string): ModuleNode {
    const known = nodes.get(module);
    if (known) return known;
    const label = moduleSteps(module).at(-1) ?? module;
    const parent = nodeOf(module.slice(0, Math.max(0, module.length - label.length - 1)));
    const node = newNode(label, parent);
    parent.children.set(module, node);
    nodes.set(module, node);
    return node;
  }
  for (const entry of entries) {
    const home = nodeOf(entry[0].slice(0, entry[1]));
    home.resources.push(entry);
    for (let node: ModuleNode | undefined = home; node; node = node.parent) node.count++;
  }
  return root;
}

/** Every word of `filter` must be in the address. */
export function treeRows(
  entries: readonly OutlineEntry[],
  filter: string,
  isOpen: (module: string) => boolean,
): TreeRow[] {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  const matching =
    words.length === 0 ? entries : entries.filter(([key]) => words.every((word) => key.toLowerCase().includes(word)));
  const rows: TreeRow[] = [];
  function add(node: ModuleNode, depth: number): void {
    for (const [key, moduleLength, tainted] of node.resources) {
      rows.push({
        kind: "resource",
        key,
        label: key.slice(moduleLength && moduleLength + 1),
        depth,
        tainted: tainted === 1,
      });
    }
    for (const [key, child] of node.children) {
      const open = isOpen(key);
      rows.push({ kind: "module", key, label: child.label, depth, count: child.count, open });
      if (open) add(child, depth + 1);
    }
  }
  add(buildTree(matching), 0);
  return rows;
}
