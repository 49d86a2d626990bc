/** From the paths on the command line to plans that can be worked on. */
import { statSync } from "node:fs";
import { groupBy } from "@/lib/core/lists/group-by";
import { listed } from "@/lib/core/text/words";
import { objectKeyOf } from "@/lib/platform/storage/backends";
import { faultOfFile, type GateOptions, loadSavedPlan, type SavedPlan } from "../saved-plan";
import type { PlacedPlan } from "../workplace";
import { createPlacer, type Placer } from "./place";
import { plansIn } from "./search";

export interface Gathered<Plan> {
  plans: Plan[];
  /** One line for each bad file, which names it. */
  faults: string[];
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** The path, if there is just one and it is no folder. */
export function loneFile(paths: readonly string[], { app }: GateOptions): string | undefined {
  const [path, another] = paths;
  if (path !== undefined && another === undefined && !isFolder(path)) return path;
  if (app !== undefined) throw new Error("--app is for one file. Leave it out, and each plan's backend names its app.");
  return undefined;
}

function placed(placer: Placer, plan: SavedPlan, given: string, { tool }: GateOptions): PlacedPlan {
  try {
    const workplace = placer.place(plan, given);
    if (tool === "terragrunt" && !workplace.unit)
      throw new Error("No Terragrunt unit was found for it. Run this where `terragrunt run` was run.");
    return { ...plan, ...workplace, tool };
  } catch (error) {
    throw new Error(faultOfFile(plan.path, error));
  }
}

export async function placeLoneFile(path: string, options: GateOptions): Promise<PlacedPlan> {
  return placed(createPlacer({ lone: true }), await loadSavedPlan(path), path, options);
}

async function gather<Plan extends SavedPlan>(
  paths: readonly string[],
  finish: (plan: SavedPlan, given: string) => Plan,
  mayBeEmpty = false,
): Promise<Gathered<Plan>> {
  const plans = new Map<string, Plan>();
  const faults = new Set<string>();
  for (const given of paths) {
    let files = [given];
    try {
      if (isFolder(given)) files = await plansIn(given);
      if (files.length === 0 && !mayBeEmpty)
        throw new Error("This folder holds no saved plan. Make one with `plan -out`.");
    } catch (error) {
      faults.add(faultOfFile((error as NodeJS.ErrnoException).path ?? given, error));
      continue;
    }
    for (const file of files) {
      try {
        const plan = await loadSavedPlan(file);
        // A file may be named twice, or have been copied.
        if (!plans.has(plan.sha256)) plans.set(plan.sha256, finish(plan, given));
      } catch (error) {
        faults.add((error as Error).message);
      }
    }
  }
  return { plans: [...plans.values()], faults: [...faults] };
}

/** For work that runs no tool, and so needs no checkout. */
export function gatherPlans(paths: readonly string[]): Promise<Gathered<SavedPlan>> {
  return gather(paths, (plan) => plan);
}

function stateOf({ target, address, unit, directory }: PlacedPlan): string {
  return JSON.stringify([target.bucket, objectKeyOf(target) ?? address ?? [unit ?? directory, target.workspace]]);
}

/** Nothing says which was meant, and a guess could apply a plan of last week's. */
export function rivalFault({ path }: SavedPlan, all: readonly SavedPlan[]): string {
  const others = all.map((other) => other.path).filter((other) => other !== path);
  return `${path}: Its app has another plan here, ${listed(others)}. Delete what an earlier run left, and try again.`;
}

export async function gatherPlacedPlans(
  paths: readonly string[],
  options: GateOptions,
  mayBeEmpty = false,
): Promise<Gathered<PlacedPlan>> {
  const placer = createPlacer({ lone: false });
  const { plans, faults } = await gather(paths, (plan, given) => placed(placer, plan, given, options), mayBeEmpty);
  const groups = [...groupBy(plans, stateOf).values()];
  const rivals = groups.flatMap((group) => (group.length > 1 ? group.map((plan) => rivalFault(plan, group)) : []));
  return { plans: groups.filter((group) => group.length === 1).flat(), faults: [...faults, ...rivals] };
}
