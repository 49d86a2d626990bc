/** Where two plans' configurations differ, above all in what a plan does not show. */
import { groupBy } from "@/lib/core/lists/group-by";
import { resourceOf } from "@/lib/core/terraform/address";
import type { Plan, PlannedChange } from "@/lib/core/terraform/model";
import { type ConfigurationPart, GIVEN_VALUE, type Outline, partKey } from "@/lib/core/terraform/outline";
import { holdsUnknown, valueAt } from "@/lib/core/terraform/value";
import { listed } from "@/lib/core/text/words";
import { canonical } from "./equality";
import type { Change, Notice } from "./model";

const RUNS_COMMANDS = ["provisioner", "connection"];
const MOST_PLACES = 50;

type Place = Pick<ConfigurationPart, "block" | "name">;

function isGivenValue({ block, name }: Place): boolean {
  return name === GIVEN_VALUE && block.startsWith("var.");
}

function inWords(place: Place): string {
  return place.name && !isGivenValue(place) ? `${place.block} (${place.name})` : place.block;
}

/** An outline's parts by key, with what the JSON and the source say of each put together. */
export class Parts {
  readonly byKey = new Map<string, ConfigurationPart>();
  private readonly byBlock: Map<string, ConfigurationPart[]>;
  private readonly reached = new Map<string, string[]>();

  constructor({ rendered, source = [] }: Outline) {
    for (const part of [...rendered, ...source]) {
      const { digest = "", uses = [] } = this.byKey.get(partKey(part)) ?? {};
      this.byKey.set(partKey(part), { ...part, digest: digest + part.digest, uses: [...uses, ...part.uses] });
    }
    this.byBlock = groupBy(this.byKey.values(), ({ block }) => block);
  }

  /** The parts of its block whose effect the plan does not show: commands, unknowns and write-only values. */
  unseenIn({ address, actions, after }: PlannedChange): ConfigurationPart[] {
    const provisions = actions.includes("create") || actions.includes("delete");
    return (this.byBlock.get(resourceOf(address)) ?? []).filter(({ name }) => {
      if (RUNS_COMMANDS.includes(name)) return provisions;
      const planned = valueAt(after, [name]);
      return holdsUnknown(planned) || (planned === null && name.endsWith("_wo"));
    });
  }

  /** The part's own key, and those of all that it refers to, however indirectly. */
  reach(key: string): string[] {
    const known = this.reached.get(key);
    if (known) return known;
    const keys = new Set([key]);
    for (const next of keys) for (const used of this.byKey.get(next)?.uses ?? []) keys.add(used);
    const sorted = [...keys].sort();
    this.reached.set(key, sorted);
    return sorted;
  }
}

/** For each change, a text that differs when anything behind its unseen parts does. Empty if it has none. */
export function unseenSignatures(plan: Plan, digestOf: (text: string) => string): (change: PlannedChange) => string {
  const parts = new Parts(plan.outline ?? { rendered: [] });
  const digests = new Map<string, string>();
  const signatureOf = (key: string): string => {
    const digest =
      digests.get(key) ??
      digestOf(
        parts
          .reach(key)
          .map((used) => used + parts.byKey.get(used)?.digest)
          .join(),
      );
    digests.set(key, digest);
    return digest;
  };
  return (change) => parts.unseenIn(change).map(partKey).sort().map(signatureOf).join();
}

export class ConfigurationDiff {
  private readonly sides: Parts[];
  private readonly differing = new Map<string, Place>();
  private readonly renderedDiffers: boolean;

  constructor(a: Plan, b: Plan) {
    this.renderedDiffers = a.meaning.configuration !== b.meaning.configuration;
    const outlines = a.outline && b.outline ? [a.outline, b.outline] : [];
    const bothHaveSource = outlines.every(({ source }) => source);
    this.sides = outlines.map((outline) => new Parts(bothHaveSource ? outline : { rendered: outline.rendered }));
    const [old, next] = this.sides;
    for (const [key, part] of this.sides.flatMap(({ byKey }) => [...byKey])) {
      if (old?.byKey.get(key)?.digest !== next?.byKey.get(key)?.digest) this.differing.set(key, part);
    }
  }

  /** For an object that both plans change. An argument whose planned value differs has its rows instead. */
  notesOn(earlier: PlannedChange, change: PlannedChange): string[] {
    if (this.differing.size === 0) return [];
    const unseen = new Map(this.sides.flatMap((side) => side.unseenIn(change)).map((part) => [partKey(part), part]));
    return [...unseen].flatMap(([key, { name }]) => {
      const reached = new Set(this.sides.flatMap((side) => side.reach(key)));
      const causes = [...reached].flatMap((used) => this.differing.get(used) ?? []).map(inWords);
      const [was, now] = [earlier, change].map(({ after }) => canonical(valueAt(after, [name])));
      if (causes.length === 0 || was !== now) return [];
      const commands = RUNS_COMMANDS.includes(name);
      const consequence = commands ? "It may run other commands" : `${name} may get another value, which no plan shows`;
      const what = commands ? `its ${name}` : "its expression";
      const cause = this.differing.has(key) ? `${what} differs` : `${what} uses ${listed(causes)}, which changed`;
      return [`${consequence}: ${cause}. Read the code change.`];
    });
  }

  /** Names every place that differs, but for those that a row of `changes`, or the variables, already show. */
  notices(changes: readonly Change[], newlyOrNoLongerChanged: ReadonlySet<string>): Notice[] {
    const shown = new Set(
      changes.flatMap(({ address, attributes }) =>
        attributes.map(({ path }) => partKey({ block: resourceOf(address), name: String(path[0]) })),
      ),
    );
    const comesOrGoes = ({ block }: Place): boolean => this.differing.has(partKey({ block, name: "" }));
    const isShown = (place: Place): boolean =>
      isGivenValue(place) ||
      shown.has(partKey(place)) ||
      (comesOrGoes(place) && newlyOrNoLongerChanged.has(place.block));
    const places = [...this.differing.values()].filter(
      (place) => !isShown(place) && (place.name === "" || !comesOrGoes(place)),
    );
    const unplaced = this.renderedDiffers && [...this.differing.values()].every(isGivenValue);
    if (places.length === 0 && !unplaced) return [];
    const where = places.length > 0 ? ` in ${listed(places.map(inWords), MOST_PLACES)}` : "";
    const message = `The configuration differs${where}. That can change what provisioners run and what unknown values become, so read the code change.`;
    return [{ level: "warning", code: "configuration-differs", message }];
  }
}
