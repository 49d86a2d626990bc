/** Finds where a plan was made. The file names no path, but holds its root module's files and its backend. */
import { createHash } from "node:crypto";
import { type Dirent, existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { listed } from "@/lib/core/text/words";
import { objectKeyOf, readTarget } from "@/lib/platform/storage/backends";
import {
  gitRootOf,
  holdsConfiguration,
  isCachedModule,
  isConfiguration,
  isUnit,
  NEVER_SEARCHED,
  TERRAGRUNT_CACHE,
  upFrom,
} from "../checkout";
import type { SavedPlan } from "../saved-plan";
import type { Workplace } from "../workplace";

const WRITABLE_BY_ALL = 0o002;

function holdsSourceOf({ rootFiles }: SavedPlan, folder: string): boolean {
  const isSame = ([name, bytes]: [string, Uint8Array]): boolean =>
    existsSync(join(folder, name)) && readFileSync(join(folder, name)).equals(bytes);
  return rootFiles.size > 0 && [...rootFiles].every(isSame);
}

/** By what `init` recorded there. */
function hasBackendOf({ target, address }: SavedPlan, folder: string): boolean {
  try {
    const { type, config } = JSON.parse(readFileSync(join(folder, ".terraform/terraform.tfstate"), "utf8")).backend;
    if (address) return config.address === address;
    const own = readTarget(type, target.workspace, (name) => config[name] ?? undefined);
    return own.key !== undefined && own.bucket === target.bucket && objectKeyOf(own) === objectKeyOf(target);
  } catch {
    return false;
  }
}

/** The unit whose own cache this folder is in. */
function unitAround(folder: string): string | undefined {
  const cache = upFrom(folder).findLast((above) => basename(above) === TERRAGRUNT_CACHE);
  return cache && dirname(cache);
}

function workplaceAt(directory: string): Workplace {
  return { directory, unit: unitAround(directory) ?? (isUnit(directory) ? directory : undefined) };
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function workplacesUnder(folder: string): Workplace[] {
  const entries = entriesOf(folder);
  const isOne = unitAround(folder)
    ? isCachedModule(folder)
    : isUnit(folder) || entries.some(({ name }) => isConfiguration(name));
  const below = entries.filter((entry) => entry.isDirectory() && !NEVER_SEARCHED.has(entry.name));
  return [...(isOne ? [workplaceAt(folder)] : []), ...below.flatMap(({ name }) => workplacesUnder(join(folder, name)))];
}

/** How many names the two paths end in alike: `plans/prod/db/tfplan` and `plans/prod-db.tfplan` are for `live/prod/db`. */
function likeness(file: string, folder: string): number {
  const wordsOf = (path: string): string[] => path.split(/[\\/_.-]+/).reverse();
  const own = wordsOf(folder);
  const alike = (path: string): number => {
    const words = wordsOf(path);
    const differing = own.findIndex((word, index) => word !== words[index]);
    return differing < 0 ? own.length : differing;
  };
  return Math.max(alike(dirname(file)), alike(file.replace(/\.[^.\\/]*$/, "")));
}

/** Greater is better, and an earlier part outweighs all later ones. Undefined if nothing speaks for it. */
function evidenceFor(plan: SavedPlan, file: string, { directory, unit }: Workplace): number[] | undefined {
  const home = unit ?? directory;
  const [source, backend, names] = [
    holdsSourceOf(plan, directory),
    hasBackendOf(plan, directory),
    likeness(file, home),
  ];
  if (!source && !backend && !(unit && names > 0)) return undefined;
  const fromHere = relative(process.cwd(), home);
  const mirrored = fromHere === "" || dirname(file).endsWith(sep + fromHere);
  const initialised = existsSync(join(directory, ".terraform"));
  return [source && backend, backend, names, source, mirrored, initialised, !fromHere.startsWith("..")].map(Number);
}

function compareEvidence(a: number[], b: number[]): number {
  return a.map((part, index) => (b[index] ?? 0) - part).find((difference) => difference !== 0) ?? 0;
}

function bestOf(plan: SavedPlan, file: string, candidates: Workplace[]): Workplace[] {
  const ranked = candidates
    .flatMap((place) => {
      const evidence = evidenceFor(plan, file, place);
      return evidence ? [{ place, evidence }] : [];
    })
    .sort((a, b) => compareEvidence(a.evidence, b.evidence));
  const tied = ranked.filter(({ evidence }) => compareEvidence(evidence, ranked[0]?.evidence ?? []) === 0);
  // A unit may have several caches.
  return [...new Map(tied.map(({ place }) => [place.unit ?? place.directory, place])).values()];
}

export interface Placer {
  /** `given` is the path on the command line that led to the plan. */
  place(plan: SavedPlan, given: string): Workplace;
}

/** A lone file that shows no sign of being from elsewhere is from the current directory. */
export function createPlacer({ lone }: { lone: boolean }): Placer {
  const here = process.cwd();
  const walked = new Map<string, Workplace[]>();

  function candidatesNear(given: string): Workplace[] {
    const path = realpathSync(given);
    const folder = statSync(path).isDirectory() ? path : dirname(path);
    const roots = [gitRootOf(here) ?? here, ...[gitRootOf(folder) ?? [folder, dirname(folder)]].flat()];
    // Not all of the machine, and not /tmp, where anyone could leave providers to be run.
    const isOwn = (root: string): boolean =>
      root !== dirname(root) &&
      (root === here || process.platform === "win32" || !(statSync(root).mode & WRITABLE_BY_ALL));
    return roots.filter(isOwn).flatMap((root) => {
      if (!walked.has(root)) walked.set(root, workplacesUnder(root));
      return walked.get(root) ?? [];
    });
  }

  function inCache(directory: string, given: string): Workplace {
    // With a download folder of its own, Terragrunt names each unit's part of it by a hash of the unit's path.
    const isHashed = ({ unit }: Workplace): boolean =>
      unit !== undefined && directory.split(sep).includes(createHash("sha1").update(unit).digest("base64url"));
    const unit = unitAround(directory) ?? candidatesNear(given).find(isHashed)?.unit;
    if (unit ? isUnit(unit) : directory === here) return { directory, unit };
    throw new Error(
      "It is in the Terragrunt cache of a unit that is not there. If the unit is gone, delete its cache.",
    );
  }

  function place(plan: SavedPlan, given: string): Workplace {
    const folder = realpathSync(dirname(plan.path));
    const file = join(folder, basename(plan.path));
    const cached = upFrom(folder).find(isCachedModule);
    if (cached) return inCache(cached, given);
    const near = [folder, ...(lone ? [here] : [])].map(workplaceAt);
    const plain = near.find(({ directory, unit }) => unit !== directory && holdsSourceOf(plan, directory));
    if (plain && (plain.directory === here || hasBackendOf(plan, folder) || !hasBackendOf(plan, here))) return plain;
    const [best, ...tied] = bestOf(plan, file, candidatesNear(given));
    if (best && tied.length === 0) return best;
    if (holdsConfiguration(folder)) return workplaceAt(folder);
    if (lone && (!best || holdsConfiguration(here))) return workplaceAt(here);
    if (!best)
      throw new Error("No folder here holds this plan's configuration. Run this in the checkout that made it.");
    const names = [best, ...tied].map(({ unit, directory }) => relative(here, unit ?? directory) || ".");
    throw new Error(`It could be from ${listed(names)}. Save it in its own folder, or under that folder's path.`);
  }

  return { place };
}
