import { DEFAULT_WORKSPACE } from "@/lib/core/terraform/workspace";
import { derivedId } from "@/lib/platform/runtime/ids";
import type { SourceSettings } from "@/lib/platform/storage/port/source-settings";

/** Statehouse's own objects under a source's prefix, such as refused writes. */
export const OWN_FOLDER = ".statehouse/";

type Layout = Pick<SourceSettings, "id" | "prefix" | "workspacePrefixes">;

export function appIdOf(source: Pick<Layout, "id">, key: string): string {
  return derivedId(source.id, key);
}

function splitWorkspace(path: string, prefixes: readonly string[]): { workspace: string; rest: string } | undefined {
  for (const prefix of prefixes) {
    const start = prefix === "" ? "" : `${prefix}/`;
    const slash = path.indexOf("/", start.length);
    if (path.startsWith(start) && slash > start.length)
      return { workspace: path.slice(start.length, slash), rest: path.slice(slash + 1) };
  }
  return undefined;
}

/** `env:/staging/shop.tfstate` is app `shop`, workspace `staging`. So is `env:/staging/shop/terraform.tfstate`. */
export function nameApp(source: Layout, key: string): { name: string; workspace: string } {
  const withinSource = (path: string): string =>
    path.startsWith(source.prefix) ? path.slice(source.prefix.length) : path;
  // Terraform puts the workspace prefix at the bucket's root; a team may also have put it under the source's prefix.
  const named = source.workspacePrefixes.filter(Boolean);
  const split = splitWorkspace(key, named) ?? splitWorkspace(withinSource(key), source.workspacePrefixes);
  const path = withinSource(split?.rest ?? key);
  return {
    name: path.replace(/(\/terraform)?\.tfstate$/, "") || path,
    workspace: split?.workspace ?? DEFAULT_WORKSPACE,
  };
}

/** Terraform keeps the workspaces of `team/shop` at `env:/<workspace>/team/shop`, outside the prefix `team/`. */
export function prefixesToList(source: Layout): string[] {
  const outside = source.workspacePrefixes
    .filter(Boolean)
    .map((prefix) => `${prefix}/`)
    .filter((prefix) => !prefix.startsWith(source.prefix) && !source.prefix.startsWith(prefix));
  return [source.prefix, ...outside];
}

export function belongsTo(source: Layout, key: string): boolean {
  return (
    key.startsWith(source.prefix) ||
    (splitWorkspace(key, source.workspacePrefixes.filter(Boolean))?.rest.startsWith(source.prefix) ?? false)
  );
}

const NEVER_STATE =
  /(\/|~|\.(tflock|backup|bak|old|orig|tfplan|lock\.info))$|\.tfstate[._-](?!(json|gz)$)[^/]*$|(^|\/)\.(terraform|statehouse)\//i;

/** `maybe` needs a look at the object's first bytes. */
export function isStateKey(key: string): "yes" | "no" | "maybe" {
  if (NEVER_STATE.test(key)) return "no";
  return key.endsWith(".tfstate") ? "yes" : "maybe";
}
