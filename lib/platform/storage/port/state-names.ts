/** What holds of states' names whatever the source. */
import { DEFAULT_WORKSPACE } from "@/lib/core/terraform/workspace";

/** Statehouse's own objects under a source's prefix, such as refused writes. */
export const OWN_FOLDER = ".statehouse/";

const NEVER_STATE =
  /(\/|~|\.(tflock|backup|bak|old|orig|tfplan|lock\.info))$|\.tfstate[._-](?!(json|gz)$)[^/]*$|(^|\/)\.(terraform|statehouse)\//i;

/** `maybe` needs a look at the object's first bytes. */
export function isStateKey(key: string): "yes" | "no" | "maybe" {
  if (NEVER_STATE.test(key)) return "no";
  return key.endsWith(".tfstate") ? "yes" : "maybe";
}

/** MinIO hides the keys under a folder that has the name of an object. */
export function couldBeHidden(name: string): boolean {
  return /\.(tfstate|tflock)\//.test(name);
}

/** A state's name in the HTTP backend's address. */
export function joinStateName(path: string, workspace: string): string {
  return workspace === DEFAULT_WORKSPACE ? path : `env:/${workspace}/${path}`;
}

export function splitStateName(name: string): { path: string; workspace: string | undefined } {
  const [, workspace, path = name] = /^env:\/([^/]+)\/(.+)$/s.exec(name) ?? [];
  return { path, workspace };
}

/** `shop/terraform.tfstate` and `shop.tfstate` are both `shop`. */
export function withoutStateSuffix(path: string): string {
  return path.replace(/(\/terraform)?\.tfstate$/, "") || path;
}
