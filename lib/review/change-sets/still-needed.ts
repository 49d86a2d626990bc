import { listed } from "@/lib/core/text/words";

/** The warning for an app that a set destroys whole while others in it go on depending on it. */
export function stillNeeded(destroyed: string, dependants: string[]): string {
  const verb = dependants.length > 1 ? "depend" : "depends";
  return `${destroyed} is destroyed whole, but ${listed(dependants)} still ${verb} on it and may no longer plan.`;
}
