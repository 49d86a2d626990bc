/** A plan's rules, put to what has happened. */
import { assessPlan } from "@/lib/core/findings/findings";
import type { AssessedDiff } from "@/lib/core/findings/model";
import type { Plan, PlannedChange } from "@/lib/core/terraform/model";
import type { TaskTools } from "@/lib/platform/workers/task";

const PAST = new Map(
  Object.entries({
    Changes: "Changed",
    Destroys: "Deleted",
    Drops: "Dropped",
    Gives: "Gave",
    Grants: "Granted",
    Makes: "Made",
    Opens: "Opened",
    Overwrites: "Overwrote",
    Removes: "Removed",
    Runs: "Ran",
    Scales: "Scaled",
    Sets: "Set",
    Shortens: "Shortened",
    Trusts: "Now trusts",
    Widens: "Widened",
  }),
);

/** A rule says what a plan would do. */
export function asHappened(message: string): string {
  return message
    .replace(/^\w+/, (verb) => PAST.get(verb) ?? verb)
    .replace(/(?<=\. )(Sets|Changes|Removes)(?= \S+( to | from |, which was ))/g, (verb) => PAST.get(verb) ?? verb)
    .replace(/^(Dropped or )loosens/, "$1loosened")
    .replace(/^Destroying this empties (.*) loses that access/, "Deleting this emptied $1 lost that access")
    .replace(/^(Deleted this [^.]*, which )loses/, "$1lost")
    .replace("so this may lose", "so this may have lost");
}

/** A plan that holds these changes and nothing else. */
export function planOf(changes: PlannedChange[]): Plan {
  return {
    ...{ kind: "plan", terraformVersion: null, timestamp: null, errored: false, complete: null, changes },
    ...{ unchanged: [], drift: [], relevantAttributes: [], deferred: [], outputs: [], variables: [], checks: [] },
    ...{ invocations: [], dependencies: [] },
    meaning: { changes: "", outputs: "", actions: "", variables: "", configuration: "" },
  };
}

export function assessChanges(changes: PlannedChange[], { rules, teamRules }: TaskTools): AssessedDiff {
  const diff = assessPlan(planOf(changes), rules.schemas, teamRules);
  // Causes need the whole plan.
  return { ...diff, notices: [], changes: diff.changes.map(({ cause: _cause, ...change }) => change) };
}

function noteOnDeleted(type: string): string {
  return /^local_(sensitive_)?file$/.test(type)
    ? "It was edited or deleted outside Terraform, or is not on the machine that planned. Its provider reports all three as deleted."
    : "It was deleted outside Terraform.";
}

export function assessDrift(drift: PlannedChange[], tools: TaskTools): AssessedDiff {
  const diff = assessChanges(drift, tools);
  return {
    ...diff,
    changes: diff.changes.map((change) => ({
      ...change,
      notes: change.action === "delete" ? [noteOnDeleted(change.type)] : [],
    })),
    findings: diff.findings.map((finding) => ({ ...finding, message: asHappened(finding.message) })),
  };
}
