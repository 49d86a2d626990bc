import { groupBy } from "@/lib/core/lists/group-by";
import type { AppRef } from "@/lib/state/apps/app-ref";
import { ENVIRONMENT_NAMES } from "./vocabulary";

const ENVIRONMENT_WORD = new RegExp(`(?<![a-z])(${ENVIRONMENT_NAMES.join("|")})(?![a-z])`, "gi");
const PRODUCTION = /(?<![a-z])(prd|prod|production)(?![a-z])/i;

/** Pairs of apps that differ only in their workspace or an environment's name, with production on the right. */
export function likelyPairs(apps: readonly AppRef[], involving?: string): [AppRef, AppRef][] {
  const families = groupBy(apps, ({ name }) => name.replace(ENVIRONMENT_WORD, "*"));
  return [...families.values()].flatMap((family) => {
    const chosen = family.find(({ id }) => id === involving);
    if (involving)
      return chosen ? family.filter((app) => app !== chosen).map((app): [AppRef, AppRef] => [chosen, app]) : [];
    const reference = family.find(({ key }) => PRODUCTION.test(key)) ?? (family.at(-1) as AppRef);
    return family
      .filter((app) => app !== reference)
      .slice(0, 3)
      .map((app): [AppRef, AppRef] => [app, reference]);
  });
}
