import { plural } from "@/lib/core/text/words";
import type { Sides } from "./model";

/** What to do when each side may hold work that the other lacks. */
export function adviceOnDiverged({ onlyRefused, contested, changed, whyNotAdd }: Sides, canAdd: boolean): string {
  const missing = onlyRefused.count > 0;
  return [
    missing && canAdd && "Adding what only it holds removes nothing from the state.",
    missing && !canAdd && `What only it holds cannot be added. ${whyNotAdd} Import each of those instead.`,
    contested.count > 0 &&
      `At ${plural(contested.count, "address", "addresses")} each side has an object of its own, and Terraform will lose track of one. The diff shows both. Before you dismiss this, see whether that one still exists, and delete it or import it under a new address.`,
    !missing && contested.count === 0 && "The current state has every resource of it, so you can dismiss this.",
    changed > 0 ? "Then run a plan, which may make some of its updates again." : "Then run a plan.",
  ]
    .filter(Boolean)
    .join(" ");
}
