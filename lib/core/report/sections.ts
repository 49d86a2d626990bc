/** What a report says and in which order, for the terminal and for Markdown alike. */

import { type ChangeGroup, foldChanges } from "@/lib/core/diff/fold";
import {
  type Action,
  type Change,
  type Diff,
  type OutputChange,
  objectKey,
  type PlanComparison,
} from "@/lib/core/diff/model";
import type { AssessedDiff, Finding } from "@/lib/core/findings/model";
import { groupBy } from "@/lib/core/lists/group-by";
import type { State } from "@/lib/core/terraform/model";
import { toShown } from "@/lib/core/terraform/shown";
import { listed, plural } from "@/lib/core/text/words";
import { countsInWords } from "./counts";
import { type Line, line, type Tone } from "./lines";
import { attributeLines, changeRows, rowLines, valueLines, wrap } from "./values";

export interface Section {
  title: string;
  /** Each is one resource, group or output. */
  blocks: Line[][];
}

const LOOKS: Record<Action, [sign: string, tone: Tone, planned: string, done: string]> = {
  create: ["+", "add", "will be created", "added"],
  update: ["~", "change", "will be updated in place", "changed"],
  replace: ["-/+", "remove", "will be replaced", "replaced"],
  delete: ["-", "remove", "will be destroyed", "removed"],
  move: ["→", "change", "will move", "moved"],
  import: ["←", "change", "will be imported", "imported"],
  forget: [".", "change", "will be forgotten", "forgotten"],
  read: ["<=", "plain", "will be read", "read"],
  unknown: ["?", "danger", "has an UNKNOWN ACTION", "has an UNKNOWN ACTION"],
};

/** How many members of a harmless group are named. */
const SAMPLE = 20;

type Tense = "planned" | "done" | "compared";

function heading(change: Change, text: string): Line {
  const [sign, tone] = LOOKS[change.action];
  return { ...line(tone, 0, text, change.actions?.join() === "create,delete" ? "+/-" : sign), heading: true };
}

function details(change: Change): Line[] {
  const importing = change.importing === undefined ? [] : valueLines("imported from", change.importing, "plain", " ");
  return [...change.notes.map((note) => line("note", 1, note, "#")), ...importing, ...changeRows(change)];
}

function changeBlock(change: Change, tense: Tense): Line[] {
  const [, , planned, done] = LOOKS[change.action];
  const verb = tense === "compared" ? "differs" : tense === "planned" ? planned : done;
  const from = !change.previousAddress
    ? ""
    : `${change.action === "move" && tense !== "compared" ? "" : ", moved"} from ${change.previousAddress}`;
  return [heading(change, `${change.key} ${verb}${from}`), ...details(change)];
}

function groupBlock({ kind, title, changes }: ChangeGroup, tense: Tense): Line[] {
  const [first] = changes as [Change];
  if (kind === "single") return changeBlock(first, tense);
  const member = (text: string): Line => line("note", 1, text, " ");
  const rest = changes.length > SAMPLE ? [`… and ${changes.length - SAMPLE} more, which --json lists`] : [];
  const sample = (textOf: (change: Change) => string): Line[] =>
    [...changes.slice(0, SAMPLE).map(textOf), ...rest].map(member);
  if (kind === "noise") {
    const about = ({ key, notes, attributes }: Change): string =>
      `${key}: ${[listed(attributes.map(({ label }) => label)), ...notes].join(" ").trim()}`;
    return [{ ...line("note", 0, title, "~"), heading: true }, ...sample(about)];
  }
  if (kind === "moved") return [heading({ ...first, action: "move" }, title), ...sample(({ key }) => key)];
  const names = changes.map(({ key, previousAddress }) => (previousAddress ? `${previousAddress} → ${key}` : key));
  const example = first.attributes.length > 0 ? [line("note", 1, `As on ${first.key}:`, "#")] : [];
  return [heading(first, title), ...wrap("", names).map((text) => member(text.trim())), ...example, ...details(first)];
}

function changeBlocks(changes: Change[], tense: Tense): Line[][] {
  return foldChanges(changes).map((group) => groupBlock(group, tense));
}

function namedBlocks(changes: OutputChange[]): Line[][] {
  const lines = changes.flatMap(({ name, action, note, attributes }) => [
    ...(action === "unknown" ? [line("danger", 1, `${name} has an UNKNOWN ACTION`, "?")] : []),
    ...(note ? [line("change", 1, `${name}: ${note}`, "~")] : []),
    ...attributes.flatMap((row) => rowLines(row, name + (/^(\[|$)/.test(row.label) ? "" : ".") + row.label)),
  ]);
  return lines.length > 0 ? [lines] : [];
}

function filled(sections: Section[]): Section[] {
  return sections.filter(({ blocks }) => blocks.length > 0);
}

function movesOf({ changes }: Diff): number {
  return changes.filter(({ previousAddress }) => previousAddress).length;
}

export function planSummary(plan: AssessedDiff): string {
  const optional = (count: number, verb: string): string[] => (count > 0 ? [`${count} to ${verb}`] : []);
  const parts = [
    countsInWords(plan.counts),
    ...optional(movesOf(plan), "move"),
    ...optional(plan.invocations.filter(({ deferredBecause }) => !deferredBecause).length, "invoke"),
  ];
  return `${plan.notices.some(({ code }) => code === "errored") ? "Failed plan" : "Plan"}: ${parts.join(", ")}.`;
}

export function planSections(plan: AssessedDiff): Section[] {
  const otherDrift = plan.drift.filter(({ relevant }) => !relevant);
  const invocations = plan.invocations.map(({ address, trigger, config, deferredBecause }): Line[] => [
    {
      ...line(
        "change",
        0,
        `${address} ${deferredBecause ? `is deferred (${deferredBecause})` : "will run"}: ${trigger}`,
        "!",
      ),
      heading: true,
    },
    ...attributeLines(config),
  ]);
  const deferred = plan.deferred.map((change) => [
    heading(change, `${change.key} is deferred (${change.deferredBecause})`),
    ...details(change),
  ]);
  const unsettled = plan.checks.filter(({ status }) => status !== "pass" && status !== "fail" && status !== "error");
  const block = (lines: Line[]): Line[][] => (lines.length > 0 ? [lines] : []);
  const aboutDrift = ({ key, action, attributes }: Change): string =>
    `${key}: ${action === "delete" ? "deleted" : listed(attributes.map(({ label }) => label)) || "no attribute differs"}`;
  return filled([
    { title: "Changes", blocks: changeBlocks(plan.changes, "planned") },
    { title: "Actions", blocks: invocations },
    { title: "Left for a later plan", blocks: deferred },
    { title: "Outputs", blocks: namedBlocks(plan.outputs) },
    {
      title: "Changed outside Terraform",
      blocks: changeBlocks(
        plan.drift.filter(({ relevant }) => relevant),
        "done",
      ),
    },
    {
      title: "Changed outside Terraform, with no bearing on this plan",
      blocks: block(otherDrift.map((change) => line("note", 1, aboutDrift(change)))),
    },
    {
      title: "Checks decided during the apply",
      blocks: block(unsettled.map(({ address }) => line("note", 1, address))),
    },
    {
      title: "Variables",
      blocks: block(plan.variables.flatMap(({ name, value }) => valueLines(name, value, "plain"))),
    },
  ]);
}

export function diffSummary(diff: Diff | PlanComparison): string {
  const { changes, outputs, counts, notices } = diff;
  const outputPart = outputs.length > 0 ? [`${plural(outputs.length, "output")} changed`] : [];
  if ("variableChanges" in diff) {
    if (changes.length + outputs.length + notices.length === 0) return "The two plans do the same.";
    return `The plans differ in ${listed([plural(changes.length, "resource"), ...(outputs.length > 0 ? [plural(outputs.length, "output")] : [])])}.`;
  }
  if (changes.length + outputs.length === 0) return "No resource or output differs.";
  const moved = movesOf(diff) > 0 ? [`${movesOf(diff)} moved`] : [];
  return `${[`${counts.add} added, ${counts.change} changed, ${counts.destroy} removed`, ...moved, ...outputPart].join(", ")}.`;
}

export function diffSections(diff: Diff | PlanComparison): Section[] {
  const plans = "variableChanges" in diff ? diff : undefined;
  return filled([
    { title: "Changes", blocks: changeBlocks(diff.changes, plans ? "compared" : "done") },
    { title: "Outputs", blocks: namedBlocks(diff.outputs) },
    { title: "Actions", blocks: namedBlocks(plans?.invocationChanges ?? []) },
    { title: "Variables", blocks: namedBlocks(plans?.variableChanges ?? []) },
  ]);
}

export function stateSummary({ instances, outputs, serial, lineage, terraformVersion, encrypted }: State): string {
  const managed = instances.filter(({ mode }) => mode === "managed").length;
  const data = instances.length > managed ? [plural(instances.length - managed, "data source")] : [];
  const header = [
    serial !== null && `serial ${serial}`,
    lineage && `lineage ${lineage}`,
    terraformVersion && `version ${terraformVersion}`,
    encrypted && "encrypted",
  ].filter(Boolean);
  return `State: ${[plural(managed, "resource"), ...data, plural(outputs.length, "output")].join(", ")}${header.length > 0 ? ` (${header.join(", ")})` : ""}.`;
}

export function stateSections({ instances, outputs }: State): Section[] {
  const resources = instances.map((instance): Line[] => [
    { ...line("plain", 0, objectKey(instance) + (instance.tainted ? " (tainted)" : "")), heading: true },
    ...attributeLines(toShown(instance.attributes)),
  ]);
  const values = outputs.flatMap(({ name, value }) => valueLines(name, toShown(value), "plain"));
  return filled([
    { title: "Resources", blocks: resources },
    { title: "Outputs", blocks: values.length > 0 ? [values] : [] },
  ]);
}

/** One finding for all the objects it reads the same on. */
export function groupFindings(findings: Finding[]): (Finding & { addresses: string[] })[] {
  const groups = groupBy(findings, ({ severity, message, snippet, dependents }) =>
    JSON.stringify([severity, message, snippet, dependents?.slice(0, 9)]),
  );
  return [...groups.values()].map((members) => ({ ...(members[0] as Finding), addresses: members.map(objectKey) }));
}
