/** Where a comparison stands: its path on each side, and the label people read. */
import type { Layout } from "@/lib/core/providers/layout";
import type { Path } from "@/lib/core/terraform/value";
import type { Layer } from "./embedded";

export interface DiffCursor {
  path: Path;
  beforePath: Path;
  label: string;
  within: Layer[];
  /** What the provider's schema says from here down. */
  layout?: Layout;
}

export const ROOT: DiffCursor = { path: [], beforePath: [], label: "", within: [] };

const BARE_KEY = /^[\p{L}_][\p{L}\p{N}_-]*$/u;

export function cursorAtKey(parent: DiffCursor, key: string): DiffCursor {
  return {
    within: parent.within,
    layout: parent.layout?.at(key),
    path: [...parent.path, key],
    beforePath: [...parent.beforePath, key],
    label: withStep(parent.label, key),
  };
}

export function cursorAtItem(parent: DiffCursor, from: number, to: number, name: string): DiffCursor {
  return {
    within: parent.within,
    path: [...parent.path, to],
    beforePath: [...parent.beforePath, from],
    label: `${parent.label}[${name}]`,
  };
}

/** A path as people write it: `tags.Name`, `ingress[0]`, `labels["app.kubernetes.io/name"]`. */
export function pathLabel(path: Path): string {
  return path.reduce<string>(withStep, "");
}

function withStep(label: string, step: string | number): string {
  if (typeof step === "number" || !BARE_KEY.test(step)) return `${label}[${JSON.stringify(step)}]`;
  return label === "" ? step : `${label}.${step}`;
}
