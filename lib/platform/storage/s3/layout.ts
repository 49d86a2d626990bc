/** Where the S3 backend keeps each app and workspace. */
import { DEFAULT_WORKSPACE } from "@/lib/core/terraform/workspace";
import type { KeyLayout } from "../port/source";
import { isStateKey, withoutStateSuffix } from "../port/state-names";
import { LOCK_SUFFIX } from "./file-lock";
import type { S3Settings } from "./settings";
import { DEFAULT_WORKSPACE_PREFIX } from "./target";

type Layout = Pick<S3Settings, "prefix" | "workspacePrefixes">;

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
function nameApp(source: Layout, key: string): { name: string; workspace: string } {
  const withinSource = (path: string): string =>
    path.startsWith(source.prefix) ? path.slice(source.prefix.length) : path;
  // Terraform puts the workspace prefix at the bucket's root; a team may also have put it under the source's prefix.
  const named = source.workspacePrefixes.filter(Boolean);
  const split = splitWorkspace(key, named) ?? splitWorkspace(withinSource(key), source.workspacePrefixes);
  const path = withinSource(split?.rest ?? key);
  return {
    name: withoutStateSuffix(path),
    workspace: split?.workspace ?? DEFAULT_WORKSPACE,
  };
}

/** Terraform keeps the workspaces of `team/shop` at `env:/<workspace>/team/shop`, outside the prefix `team/`. */
function prefixesToList(source: Layout): string[] {
  const outside = source.workspacePrefixes
    .filter(Boolean)
    .map((prefix) => `${prefix}/`)
    .filter((prefix) => !prefix.startsWith(source.prefix) && !source.prefix.startsWith(prefix));
  return [source.prefix, ...outside];
}

function belongsTo(source: Layout, key: string): boolean {
  return (
    key.startsWith(source.prefix) ||
    (splitWorkspace(key, source.workspacePrefixes.filter(Boolean))?.rest.startsWith(source.prefix) ?? false)
  );
}

function keysFor({ prefix }: Layout, file: string, workspace: string | undefined): string[] {
  const folder = workspace === undefined ? "" : `${DEFAULT_WORKSPACE_PREFIX}/${workspace}/`;
  // The S3 backend puts a workspace's folder ahead of the prefix.
  return [...new Set([prefix + folder + file, folder + prefix + file])];
}

export function s3Layout(source: Layout): KeyLayout {
  return {
    prefixes: prefixesToList(source),
    includes: (key) => belongsTo(source, key),
    isState: isStateKey,
    nameOf: (key) => nameApp(source, key),
    keysFor: (file, workspace) => keysFor(source, file, workspace),
    rangeOf: (key) => ({ prefix: key, last: key + LOCK_SUFFIX }),
  };
}
