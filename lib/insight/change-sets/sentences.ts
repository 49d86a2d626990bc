/** Says what apps do, in Terraform's own verbs. */
import type { Item } from "@/lib/core/diff-view/items";
import type { Mark, Section } from "@/lib/core/diff-view/model";
import { groupBy } from "@/lib/core/lists/group-by";
import { resourceOf } from "@/lib/core/terraform/address";
import { entriesOf, isMap } from "@/lib/core/terraform/value";
import { listed, plural } from "@/lib/core/text/words";
import { changesOnlyTags, tellingRows } from "./signature";

/** `verb` is the plural, and takes an "s" for one app. */
export interface Deed {
  verb: string;
  object: string;
}

const NAMED = 3;
const MOST_CLAUSES = 5;

const VERBS: Record<Mark, string> = {
  create: "create",
  update: "update",
  delete: "destroy",
  replace: "replace",
  "create-then-delete": "replace",
  "create-then-forget": "replace",
  forget: "forget",
  move: "move",
  import: "import",
  read: "read",
  invoke: "invoke",
  unknown: "plan",
};

const NAMED_THINGS: Partial<Record<Section, string>> = {
  outputs: "output",
  "variable-changes": "variable",
  "invocation-changes": "action",
};

function theNamed(noun: string, names: string[]): string {
  const distinct = [...new Set(names)];
  return `the ${noun}${distinct.length > 1 ? "s" : ""} ${listed(distinct, NAMED)}`;
}

function verbOfRows({ change }: Item): string {
  const rows = tellingRows(change);
  if (rows.every(({ op }) => op === "add")) return "add";
  return rows.every(({ op }) => op === "remove") ? "remove" : "change";
}

function tagDeed(item: Item): Deed {
  const rows = tellingRows(item.change);
  const noun = String(rows[0]?.path[0]).includes("labels") ? "label" : "tag";
  const names = rows.flatMap(({ path, before, after }) => {
    if (path.length > 1) return String(path[1]);
    return [before, after].flatMap((side) => (isMap(side) ? entriesOf(side).map(([name]) => name) : []));
  });
  return { verb: verbOfRows(item), object: names.length > 0 ? theNamed(noun, names) : `${noun}s` };
}

/** `count` is how many instances each app changes so. `revised` says that the rows compare two revisions. */
export function deedOf(item: Item, count: number, revised: boolean): Deed {
  const { section, mark, change } = item;
  const thing = NAMED_THINGS[section];
  const subject = count > 1 ? `${plural(count, "instance")} of ${resourceOf(change.address)}` : change.key;
  if (thing) {
    const names = change.attributes.map(({ path }) => String(path[0]));
    const whole = change.attributes.every(({ path }) => path.length === 1);
    return { verb: revised ? "revise" : whole ? verbOfRows(item) : "change", object: theNamed(thing, names) };
  }
  if (revised)
    return { verb: "revise", object: `the plan for ${changesOnlyTags(item) ? tagDeed(item).object : subject}` };
  if (section === "drift") return { verb: "find", object: `${subject} changed outside Terraform` };
  if (section === "deferred") return { verb: "defer", object: `a change to ${subject}` };
  if (changesOnlyTags(item)) return tagDeed(item);
  if (mark === "unknown") return { verb: VERBS[mark], object: `an unknown action on ${subject}` };
  const names = mark === "update" ? tellingRows(change).map(({ path }) => String(path[0] ?? "the value")) : [];
  const object = names.length > 0 ? `${listed([...new Set(names)], NAMED)} of ${subject}` : subject;
  const moves = change.previousAddress && mark !== "move" ? ", with a move" : "";
  const imports = change.importing !== undefined && mark !== "import" ? ", with an import" : "";
  return { verb: VERBS[mark], object: object + moves + imports };
}

function subjectOf(apps: readonly string[]): string {
  return apps.length > 2 ? plural(apps.length, "app") : listed(apps);
}

function predicateOf({ verb, object }: Deed, apps: readonly string[]): string {
  return `${verb}${apps.length === 1 ? "s" : ""} ${object}`;
}

export function sentenceOf(apps: readonly string[], deed: Deed): string {
  return `${subjectOf(apps)} ${predicateOf(deed, apps)}`;
}

interface Told {
  apps: string[];
  deed: Deed;
}

/** `changes` come gravest first. What most apps do leads, and the rest follows as the exceptions to it. */
export function summaryOf(changes: readonly Told[]): string {
  const cohorts = [...groupBy(changes, ({ apps }) => JSON.stringify(apps)).values()];
  const [commonest] = cohorts.toSorted((a, b) => (b[0]?.apps.length ?? 0) - (a[0]?.apps.length ?? 0));
  if (!commonest) return "";
  const usual = new Set(commonest[0]?.apps);
  const told = [commonest, ...cohorts.filter((cohort) => cohort !== commonest)];
  const said = new Set<string>();
  const clauses = told.slice(0, MOST_CLAUSES).map((cohort) => {
    const apps = cohort[0]?.apps ?? [];
    const deeds = cohort.slice(0, 2).map(({ deed }) => {
      const name = `${deed.verb} ${deed.object}`;
      const differently = said.has(name) ? " differently" : "";
      said.add(name);
      return predicateOf(deed, apps) + differently;
    });
    if (cohort.length > 2)
      deeds.push(predicateOf({ verb: "make", object: plural(cohort.length - 2, "more change") }, apps));
    const also = cohort !== commonest && apps.every((app) => usual.has(app)) ? " also" : "";
    return `${subjectOf(apps)}${also} ${listed(deeds)}`;
  });
  const untold = told.slice(MOST_CLAUSES).flat().length;
  return `${[...clauses, ...(untold > 0 ? [`and ${plural(untold, "more change")}`] : [])].join("; ")}.`;
}
