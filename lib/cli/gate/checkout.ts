/** What the folders of a checkout are. */
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";

export const TERRAGRUNT_CACHE = ".terragrunt-cache";

/** They hold providers, modules and history, and never a plan of this pipeline's. */
export const NEVER_SEARCHED = new Set([".git", ".terraform", ".terraform.d", "node_modules"]);

/** The folder itself first. */
export function upFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...upFrom(dirname(folder))];
}

/** What Terragrunt downloads into its cache may be a clone too. */
export function gitRootOf(folder: string): string | undefined {
  return upFrom(folder).find((above) => !above.includes(TERRAGRUNT_CACHE) && existsSync(join(above, ".git")));
}

export function isUnit(folder: string): boolean {
  return ["terragrunt.hcl", "terragrunt.hcl.json"].some((name) => existsSync(join(folder, name)));
}

/** The folder of a Terragrunt cache in which the tool runs. */
export function isCachedModule(folder: string): boolean {
  return existsSync(join(folder, ".terragrunt-module-manifest"));
}

export function isConfiguration(name: string): boolean {
  return /\.(tf|tofu)(\.json)?$/.test(name);
}

export function holdsConfiguration(folder: string): boolean {
  return readdirSync(folder).some(isConfiguration);
}
