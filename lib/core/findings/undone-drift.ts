import { overlaps } from "@/lib/core/diff/equality";
import type { AttributeChange, Change } from "@/lib/core/diff/model";
import { isUnknown } from "@/lib/core/terraform/value";
import { listed } from "@/lib/core/text/words";
import type { Detail } from "./select";

/** Each is compared with each planned row. */
const MAX_DRIFTED_ROWS = 500;

/** `drift` is what happened to the same object outside Terraform. */
export function undoneDrift(change: Change, drift: Change | undefined): Detail[] {
  if (!drift) return [];
  if (drift.action === "delete") {
    const message =
      "Creates again an object that was deleted outside Terraform. Check that it was not deleted on purpose.";
    return change.action === "create" ? [{ rule: "undoes-drift", severity: "medium", message }] : [];
  }
  if (change.action !== "update" && change.action !== "replace") return [];
  const drifted = drift.attributes.filter((row) => !row.noise && !row.only).slice(0, MAX_DRIFTED_ROWS);
  const undone = change.attributes.filter(
    (row) => !row.noise && !isUnknown(row.after) && drifted.some((outside) => undoes(row, outside)),
  );
  if (undone[0] === undefined) return [];
  const message = `Undoes a change made outside Terraform: ${listed(undone.map(describe), 3)}. If it was meant to stay, put it in the configuration.`;
  return [{ rule: "undoes-drift", severity: "medium", message, path: undone[0].path }];
}

/** Items come and go at other positions than they drifted at, so they are recognised by their content. */
function undoes(planned: AttributeChange, outside: AttributeChange): boolean {
  const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);
  if (planned.path[0] !== outside.path[0]) return false;
  if (planned.op === "add" && typeof planned.path.at(-1) === "number")
    return outside.op === "remove" && same(planned.after, outside.before);
  if (outside.op === "remove" && typeof outside.path.at(-1) === "number") return false;
  return overlaps(planned.beforePath ?? planned.path, outside.path);
}

function describe({ label, op, before, after }: AttributeChange): string {
  if (op !== "change") return `${op === "add" ? "restores" : "removes"} ${label}`;
  const values = [before, after].map((value) =>
    typeof value === "object" && value !== null ? "" : JSON.stringify(value),
  );
  return values.every((text) => text !== "" && text.length <= 40)
    ? `sets ${label} from ${values[0]} to ${values[1]}`
    : `overwrites ${label}`;
}
