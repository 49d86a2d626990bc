/** One entry of a plan as a change. */
import type { Layout } from "@/lib/core/providers/layout";
import type { PlannedChange } from "@/lib/core/terraform/model";
import { toShown } from "@/lib/core/terraform/shown";
import { isList, isMap, type Path, type Value, valueAt } from "@/lib/core/terraform/value";
import { listed } from "@/lib/core/text/words";
import { pathLabel } from "./cursor";
import { identical } from "./equality";
import type { Action, AttributeChange, Change } from "./model";
import { changeOf, compareObjects, MARKED } from "./objects";
import { PathSet } from "./path-set";

const ACTIONS = new Map<string, Action>([
  ["create", "create"],
  ["update", "update"],
  ["delete", "delete"],
  ["read", "read"],
  ["forget", "forget"],
  ["delete,create", "replace"],
  ["create,delete", "replace"],
  ["create,forget", "replace"],
  ["forget,create", "replace"],
]);

const REASONS = new Map(
  Object.entries({
    replace_because_tainted: "Replaced because it is tainted.",
    replace_by_request: "Replaced on request (-replace).",
    replace_by_triggers: "Replaced because of replace_triggered_by.",
    replace_because_cannot_update: "Replaced because the provider cannot update it in place.",
    delete_because_no_resource_config: "It is no longer in the configuration.",
    delete_because_no_module: "Its module is no longer in the configuration.",
    delete_because_wrong_repetition: "Its key does not fit the resource's count or for_each any more.",
    delete_because_count_index: "Its index is out of range for count.",
    delete_because_each_key: "Its key is no longer in for_each.",
    delete_because_no_move_target: "It was moved to an address that is not in the configuration.",
    delete_because_enabled_false: "It is no longer enabled.",
    read_because_config_unknown: "Read during the apply, because its configuration is not known yet.",
    read_because_dependency_pending: "Read during the apply, because something it depends on changes.",
    read_because_check_nested: "Read during the apply, for a check block.",
    forgot_because_lifecycle_destroy_in_state: "The state records lifecycle destroy = false for it.",
    forgot_because_lifecycle_destroy_in_config: "Its lifecycle block sets destroy = false.",
  }),
);

export function actionOf({ actions, importing, previousAddress }: PlannedChange): Action {
  if (actions.join() !== "no-op") return ACTIONS.get(actions.join()) ?? "unknown";
  return importing !== undefined ? "import" : previousAddress ? "move" : "unknown";
}

/** No-ops, the ephemeral resources that OpenTofu lists, and data sources that old plans "delete" do nothing. */
export function doesSomething(planned: PlannedChange): boolean {
  const actions = planned.actions.join();
  if (actions === "no-op") return actionOf(planned) !== "unknown";
  return !(planned.mode === "ephemeral" && actions === "open") && !(planned.mode === "data" && actions === "delete");
}

export function plannedChange(planned: PlannedChange, layout: Layout | undefined): Change {
  const { before, after, replacePaths, previousAddress, importing, actions } = planned;
  const action = actionOf(planned);
  const comparison = compareObjects(before, action === "forget" ? before : after, { replacePaths, layout });
  if (action === "forget") comparison.after = null;
  if (before !== null && after !== null)
    comparison.rows = comparison.rows.concat(markRows(planned, comparison.rows, layout));
  const change = changeOf(planned, action, comparison, notesOf(planned, action, comparison.rows));
  change.actions = actions;
  if (planned.tainted) change.tainted = true;
  if (planned.reason === "replace_by_triggers") change.triggered = true;
  if (previousAddress) change.previousAddress = previousAddress;
  if (importing !== undefined) change.importing = toShown(importing);
  return change;
}

/** Values that stay as they are while their sensitive mark comes or goes. */
function markRows(
  { marksBefore, marksAfter, before, after }: PlannedChange,
  rows: AttributeChange[],
  layout: Layout | undefined,
): AttributeChange[] {
  const unmatched = (marks: Path[], others: Path[]): Path[] => {
    const kept = new PathSet(others);
    return marks.filter(
      (path) => !kept.covers(path) && (valueAt(before, path) ?? valueAt(after, path) ?? null) !== null,
    );
  };
  const [come, gone] = [unmatched(marksAfter, marksBefore), unmatched(marksBefore, marksAfter)];
  if (come.length + gone.length === 0) return [];
  const changed = new PathSet(rows.map(({ path }) => path));
  // Marks follow positions, so an item that comes or goes moves the marks of its neighbours.
  const shifted = new PathSet(
    rows.flatMap(({ op, path }) => (op !== "change" && typeof path.at(-1) === "number" ? [path.slice(0, -1)] : [])),
  );
  const sameness = new Map<Value | undefined, boolean>();
  const rowsFor = (marks: Path[], only: AttributeChange["only"]): AttributeChange[] =>
    marks
      .filter((path) => !changed.overlaps(path) && !shifted.covers(path))
      .filter((path) => !inChangedSet(path, before, after, layout, sameness))
      .map((path) => ({
        path,
        label: pathLabel(path),
        op: "change",
        before: MARKED,
        after: MARKED,
        sensitive: true,
        only,
      }));
  return [...rowsFor(come, "now-sensitive"), ...rowsFor(gone, "no-longer-sensitive")];
}

/** A set's new order moves marks too, and has no row. `sameness` remembers the lists and maps that were compared. */
function inChangedSet(
  [step, ...rest]: Path,
  before: Value | undefined,
  after: Value | undefined,
  layout: Layout | undefined,
  sameness: Map<Value | undefined, boolean>,
): boolean {
  if (step === undefined || !layout) return false;
  const isSame = sameness.get(after) ?? identical(before, after);
  if (isList(after) || isMap(after)) sameness.set(after, isSame);
  if (isSame) return false;
  if (isList(after) && layout.order === "set") return true;
  const [old, next] = [valueAt(before, [step]), valueAt(after, [step])];
  return inChangedSet(rest, old, next, isList(after) ? layout.item(next) : layout.at(String(step)), sameness);
}

function notesOf(planned: PlannedChange, action: Action, rows: AttributeChange[]): string[] {
  const { actions, reason, replacePaths, provisioners } = planned;
  const notes: string[] = [];
  if (action === "unknown")
    notes.push(
      `Statehouse does not know the action "${actions.join(", ")}". Read the tool's own output before applying.`,
    );
  if (reason && !(reason === "replace_because_cannot_update" && replacePaths.length > 0)) {
    notes.push(REASONS.get(reason) ?? `Reason given: ${reason}.`);
  }
  if (action === "replace" && replacePaths.length > 0) {
    notes.push(`Replaced because ${listed(replacePaths.map(pathLabel))} cannot change in place.`);
  }
  if (actions.join() === "create,delete") notes.push("The new object is created before the old one is destroyed.");
  if (actions.includes("forget")) {
    notes.push(`${action === "forget" ? "It" : "The old object"} leaves the state and is not destroyed.`);
  }
  if (planned.deposed) notes.push("It is deposed: left over from an earlier replacement.");
  if (planned.importing !== undefined && action === "replace") notes.push("The imported object is replaced at once.");
  if (planned.generatedConfig !== undefined) notes.push("Its configuration will be generated.");
  if (provisioners.length > 0) notes.push(`Runs ${listed([...new Set(provisioners)])}.`);
  if (action === "update" && rows.length === 0)
    notes.push("No stored attribute differs. A write-only value or a sensitive mark may.");
  return notes;
}
