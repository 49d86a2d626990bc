/** What a destroy or a replacement costs. Only a type that is known to be harmless passes without a word. */
import type { Change } from "@/lib/core/diff/model";
import { groupBy } from "@/lib/core/lists/group-by";
import { compareText, resourceOf } from "@/lib/core/terraform/address";
import type { Plan } from "@/lib/core/terraform/model";
import { listed } from "@/lib/core/text/words";
import { chartStake } from "./charts";
import { isSafeguard } from "./safeguards";
import { applies, byType, type Detail, distinct, matchesAny, texts } from "./select";
import { ADDRESSES, HARMLESS, HOLDS_NOTHING, MACHINES, MANIFESTS, SPARED, STATEFUL } from "./stateful-types";
import { guessStake } from "./unknown-types";

const stakesFor = byType(STATEFUL);
const sparedFor = byType(SPARED);
const kindsFor = byType([
  { kind: "harmless", types: HARMLESS },
  { kind: "machine", types: MACHINES },
  { kind: "address", types: ADDRESSES },
  { kind: "empty", types: HOLDS_NOTHING },
] as const);

export function isHarmless(type: string): boolean {
  return kindsFor(type)[0]?.kind === "harmless";
}

/** A manifest stands for the type that its kind would have. */
function typeOf({ type, before }: Change): string {
  const [kind] = matchesAny(MANIFESTS.types, type) ? texts(before, MANIFESTS.kind) : [];
  return kind ? `kubernetes_${kind.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toLowerCase()}` : type;
}

/** Whether a table says what destroying it costs. Otherwise its finding is a guess or a default. */
export function knowsDestroy(change: Change): boolean {
  const type = typeOf(change);
  return stakesFor(type).length + kindsFor(type).length > 0 || isSafeguard(type) || fateOf(change) !== undefined;
}

/** What happens instead, if the provider does not really destroy it or nothing is lost. */
export function fateOf({ type, action, before }: Change): string | undefined {
  return sparedFor(type).find((rule) => applies(rule, before) && (!rule.onlyReplaced || action === "replace"))?.fate;
}

export function destruction(change: Change, dependentsOf: (address: string) => string[]): Detail[] {
  if (!change.actions?.includes("delete") || isHarmless(change.type)) return [];
  const causes = change.attributes.filter((row) => row.forcesReplacement);
  const names = distinct(causes.map(({ path }) => String(path[0])));
  const replaced = change.action === "replace";
  const act = (noun: string): string =>
    replaced
      ? `Replaces this ${noun}${names.length > 0 ? ` because ${listed(names)} cannot change in place` : ""}`
      : `Destroys this ${noun}`;
  const place = causes[0] && { path: causes[0].path };
  const low = (message: string): Detail[] => [{ rule: "destroys", severity: "low", message, ...place }];
  const high = (message: string): Detail[] => {
    const dependents = dependentsOf(change.address);
    return [{ rule: "data-loss", severity: "high", message, ...place, ...(dependents.length > 0 && { dependents }) }];
  };

  const fate = fateOf(change);
  if (fate) return low(replaced ? `${act(change.type)}. The old one ${fate}.` : `This ${change.type} ${fate}.`);
  const type = typeOf(change);
  const [stake] = stakesFor(type);
  if (stake)
    return high(`${act(stake.noun)}${replaced ? ". Destroying the old one" : ", which"} loses ${stake.loses}.`);
  const chart = chartStake(change);
  if (chart) return high(`${act("release")}. ${chart}`);
  if (chart === "") return low(`${act("release")}. What its chart made is deleted, which the plan cannot show.`);
  const kind = kindsFor(type)[0]?.kind;
  if (kind === "address") {
    const message = `${act("reserved address")}. It may not be had again, and DNS records and allow-lists may name it.`;
    return [{ rule: "destroys", severity: "medium", message, ...place }];
  }
  if (kind === "machine") return low(`${act("server")}. Anything kept only on its own disks is lost.`);
  if (kind === "empty" || isSafeguard(type)) return low(`${act(change.type)}.`);
  const guess = guessStake(type, change.before);
  if (!guess) return low(`${act(change.type)}. Statehouse cannot tell what is lost with it.`);
  const evidence = type === change.type ? guess.evidence : `Its kind, ${texts(change.before, MANIFESTS.kind)[0]},`;
  return high(`${act(change.type)}. ${evidence} suggests ${guess.noun}, so this may lose ${guess.loses}.`);
}

/** Gives the resources that need one, directly or through others. */
export function dependentsIn({ dependencies }: Plan): (address: string) => string[] {
  const edges = dependencies.flatMap(({ resource, on }) => on.map((needed) => ({ resource, needed })));
  const users = groupBy(edges, ({ needed }) => needed);
  const known = new Map<string, string[]>();
  return (address) => {
    const start = resourceOf(address);
    const cached = known.get(start);
    if (cached) return cached;
    const reached = new Set([start]);
    for (const needed of reached) for (const { resource } of users.get(needed) ?? []) reached.add(resource);
    const dependents = [...reached]
      .slice(1)
      .filter((resource) => !/(^|\.)data\.[^.]+\.[^.]+$/.test(resource))
      .sort(compareText);
    known.set(start, dependents);
    return dependents;
  };
}
