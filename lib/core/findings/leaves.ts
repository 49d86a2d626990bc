import { entriesOf, isList, isMap, type Path, type Shown } from "@/lib/core/terraform/value";
import type { Selected } from "./select";

export interface Leaf extends Selected {
  /** The path with no list positions, joined by dots. */
  name: string;
  /** The nearest map that holds it. */
  block: Shown;
}

function dottedName(path: Path): string {
  return path.filter((step) => typeof step === "string").join(".");
}

/** Every value that is neither a list nor a map. */
export function leavesOf(root: Shown | undefined, start: Path = []): Leaf[] {
  const leaves: Leaf[] = [];
  const visit = (value: Shown, path: Path, block: Shown): void => {
    if (isList(value)) for (const [index, item] of value.entries()) visit(item, [...path, index], block);
    else if (isMap(value)) for (const [key, item] of entriesOf(value)) visit(item, [...path, key], value);
    else leaves.push({ path, value, name: dottedName(path), block });
  };
  if (root !== undefined) visit(root, start, null);
  return leaves;
}
