/** Terraform's two ways of pointing into a value: lists of paths, and mirrors of the value. */
import { compareText } from "./address";
import { type Field, listOr, mapOr } from "./fields";
import { isList, isMap, type Path, type Unmasked, unescapeKey } from "./value";

export function sortPaths(paths: Path[]): Path[] {
  if (paths.length < 2) return paths;
  const distinct = new Map(paths.map((path) => [JSON.stringify(path), path]));
  return [...distinct].sort(([a], [b]) => compareText(a, b)).map(([, path]) => path);
}

/** Stops at the first step it does not understand, so that the path covers more rather than less. */
export function readPath(steps: Field): Path {
  const path: (string | number)[] = [];
  for (const step of listOr(steps)) {
    const inner = isMap(step) ? step.value : step;
    const key = isMap(inner) ? inner.value : inner;
    if (typeof key !== "string" && typeof key !== "number") break;
    path.push(key);
  }
  return path;
}

export function readSensitiveAttributes(field: Field): Path[] {
  if (field === undefined || field === null) return [];
  if (!isList(field)) return [[]];
  return sortPaths(field.map((steps) => readPath(isList(steps) ? steps : [steps])));
}

/** The paths at which a mirror such as `after_sensitive` is true. */
export function mirrorPaths(mirror: Field): Path[] {
  const paths: Path[] = [];
  const path: (string | number)[] = [];
  const visit = (node: Field, step?: string | number): void => {
    if (!node) return;
    if (step !== undefined) path.push(step);
    if (node === true) paths.push([...path]);
    else if (isList(node)) node.forEach(visit);
    else if (isMap(node)) for (const key in node) visit(node[key], unescapeKey(key));
    if (step !== undefined) path.pop();
  };
  visit(mirror);
  return sortPaths(paths);
}

/** Puts an `Unknown` wherever the mirror is true, adding the keys that the value leaves out. */
export function withUnknowns(value: Field, mirror: Field): Field {
  if (mirror === true) return { $: "unknown" };
  if (typeof mirror !== "object" || mirror === null) return value;
  const absent = value === undefined || value === null;
  if (absent && mirrorPaths(mirror).length === 0) return value;
  if (isList(mirror) && (absent || isList(value))) {
    const items = listOr(value);
    const merged = [...items];
    mirror.forEach((inner, index) => {
      const item = withUnknowns(items[index], inner);
      if (item !== undefined) merged[index] = item;
    });
    return Array.from(merged, (item) => item ?? null);
  }
  if (isMap(mirror) && (absent || isMap(value))) {
    const merged: Record<string, Unmasked> = { ...mapOr(value) };
    for (const key in mirror) {
      const child = withUnknowns(Object.hasOwn(merged, key) ? merged[key] : undefined, mirror[key]);
      if (child !== undefined) merged[key] = child;
    }
    return merged;
  }
  return value;
}
