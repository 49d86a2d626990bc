/** The list in which resources and modules are ticked, as data. Pure, so that the browser may import it. */
import { groupBy } from "@/lib/core/lists/group-by";
import { coveredBy, namesOf } from "./selection";
import { addressesOfChoices, type Choice } from "./ticks";

export interface TickRow {
  address: string;
  /** What its address adds to that of the heading above it. */
  label: string;
  depth: number;
  /** A heading has all that is listed under it, and an instance only itself. */
  choices: Choice[];
  heading: boolean;
}

interface Named {
  choice: Choice;
  names: string[];
}

/** What left the state must not lie hidden among updates. Each module and resource stays together. */
function lostFirst(named: Named[], depth = 0): Named[] {
  if (named.length < 2 || named.every(({ names }) => names.length <= depth)) return named;
  const groups = [...groupBy(named, ({ names }) => names[depth] ?? "").values()];
  const hasLost = (group: Named[]): boolean => group.some(({ choice }) => choice.action === "create");
  return [...groups.filter(hasLost), ...groups.filter((group) => !hasLost(group))].flatMap((group) =>
    lostFirst(group, depth + 1),
  );
}

/** Every module is a heading. So is a resource, or the call of a module, with several of its instances in the list. */
export function tickRows(choices: readonly Choice[]): TickRow[] {
  const named = lostFirst(choices.map((choice) => ({ choice, names: namesOf(choice.address) })));
  const under = new Map<string, { choices: Choice[]; children: Set<string | undefined> }>();
  for (const { choice, names } of named) {
    for (const [at, name] of names.entries()) {
      const group = under.get(name) ?? { choices: [], children: new Set() };
      under.set(name, group);
      group.choices.push(choice);
      group.children.add(names[at + 1]);
    }
  }
  const rows: TickRow[] = [];
  const listed = new Set<string>();
  for (const { choice, names } of named) {
    let [depth, parent] = [0, ""];
    for (const [at, address] of names.entries()) {
      const group = under.get(address);
      const next = names[at + 1];
      const heading = next !== undefined;
      if (!group || (next?.startsWith(`${address}[`) && group.children.size === 1)) continue;
      const label = address.slice(parent.length).replace(/^\./, "");
      if (!heading) rows.push({ address, label, depth, heading, choices: [choice] });
      else if (!listed.has(address)) rows.push({ address, label, depth, heading, choices: group.choices });
      if (heading) listed.add(address);
      [depth, parent] = [depth + 1, address];
    }
  }
  return rows;
}

/** A tick that also stands for others, such as a module's, gives way to those others. */
export function withoutTicks(ticked: readonly string[], unwanted: readonly string[], all: readonly Choice[]): string[] {
  const broken = new Set(unwanted.flatMap(namesOf));
  const out = new Set(unwanted);
  const addresses = addressesOfChoices(all);
  const stillTicked = addresses.filter(coveredBy(ticked)).filter((address) => !out.has(address));
  const needed = new Set(stillTicked.flatMap(namesOf));
  const whole = ticked.filter((address) => !broken.has(address) && needed.has(address));
  const isWhole = coveredBy(whole);
  return [...whole, ...stillTicked.filter((address) => !isWhole(address))];
}
