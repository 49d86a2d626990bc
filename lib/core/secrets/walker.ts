/**
 * The one walk that decides what is secret. It runs twice: `Learner` collects the secrets and `Masker` hides them.
 * What is already masked is left as it is, and so is every object in which nothing changes.
 */

import {
  escapeKey,
  isPartial,
  isSecret,
  type PartlySecret,
  type Secret,
  type SecretReason,
  type Unmasked,
  type UnmaskedMap,
  unescapeKey,
} from "@/lib/core/terraform/value";
import { idIsResult, isSuspect, underName } from "./generated";
import { type Guide, guessUnder, stepAll, type Verdict } from "./guides";
import { isSecretByName, type Naming, namingOf, namingWithin } from "./names";
import { argumentNaming, blocksOf, flagBefore, namingAmong, pairNames, placeOf } from "./neighbours";
import { mayHoldRandom } from "./randomness";
import { manifestGuides } from "./type-rules";

/** A value to mask, with the rules that point into it. */
export interface Subject {
  value: Unmasked;
  guides: readonly Guide[];
  /** The name of an output or variable. Absent for attributes, which are judged one by one. */
  name?: string;
  /** Other apps can read it. */
  exported?: boolean;
  /** The keys are format 3's dotted paths. */
  flat?: boolean;
}

const STRENGTH: Verdict[] = ["marked", "history", "config", "copy", "exempt", "type", "remote"];

function strongest(guides: readonly Guide[]): Verdict | undefined {
  let best: Verdict | undefined;
  for (const { verdict } of guides) {
    if (verdict && (!best || STRENGTH.indexOf(verdict) < STRENGTH.indexOf(best))) best = verdict;
  }
  return best;
}

function isVacant(node: Unmasked): boolean {
  return node === "" || (typeof node === "object" && node !== null && Object.keys(node).length === 0);
}

/** Adds what the key, or the name beside it, shows about a value that looks generated. */
function guidesAt(map: UnmaskedMap, key: string, child: Unmasked, guides: readonly Guide[]): readonly Guide[] {
  if (typeof child === "string" ? !mayHoldRandom(child) : typeof child !== "object") return guides;
  if (key === "id" && idIsResult(map)) return guides;
  return underName(pairNames(map, key)[0] ?? key, child, guides);
}

export abstract class Walker {
  /** Off for values that will not be shown, since a guess is made afresh wherever a value is. */
  guessing = true;

  protected abstract hide(node: Unmasked, reason: SecretReason, naming: Naming, guides?: readonly Guide[]): Unmasked;
  /** A string that looks generated. `inspected` is what the other rules made of it. */
  protected abstract suspect(text: string, inspected: Unmasked, lifted: boolean): Unmasked;
  /** A string that its place and name do not condemn. */
  protected abstract inspect(node: string | PartlySecret, guides: readonly Guide[], exempt: boolean): Unmasked;
  /** An entry's value that no name or rule could make this pass act on. */
  protected abstract passesOver(node: Unmasked, guides: readonly Guide[]): boolean;
  protected abstract revisit(node: Secret): Unmasked;
  protected abstract key(key: string): string;
  /** Runs on a map in which something was masked. */
  protected abstract finish(before: UnmaskedMap, after: Record<string, Unmasked>): void;

  walk({ value, guides, name, flat }: Subject): Unmasked {
    if (name !== undefined || typeof value !== "object" || value === null || Array.isArray(value) || "$" in value) {
      return this.visit(value, namingOf(name ?? ""), underName(name ?? "", value, guides), false);
    }
    // A verdict on the whole object falls on each attribute, so that their names stay readable.
    const spread = guides.map((guide): Guide => (guide.verdict ? { verdict: undefined, step: () => guide } : guide));
    return flat
      ? this.visitFlat(value as UnmaskedMap, spread)
      : this.visitMap(value as UnmaskedMap, "plain", spread, false, true);
  }

  protected visit(node: Unmasked, naming: Naming, guides: readonly Guide[], exempt: boolean): Unmasked {
    if (node === null) return node;
    const verdict = guides.length > 0 ? strongest(guides) : undefined;
    if (verdict === "marked" || verdict === "history" || verdict === "config" || verdict === "copy")
      return this.hide(node, verdict, naming, guides);
    if (verdict === "exempt") return this.visitContent(node, naming, guides, true);
    if (!verdict || exempt || isVacant(node)) return this.visitContent(node, naming, guides, exempt);
    if (verdict !== "remote") return this.hide(node, verdict, naming, guides);
    const judged = this.visitContent(
      node,
      naming,
      guides.filter((guide) => guide.guess),
      false,
    );
    // Only what the value alone shows may decide, or the reason would depend on which file was read first.
    return isSecret(judged) && (judged === node || judged.reason === "name" || judged.reason === "shape")
      ? judged
      : this.hide(node, "remote", naming);
  }

  private visitContent(node: Unmasked, naming: Naming, guides: readonly Guide[], exempt: boolean): Unmasked {
    if (typeof node === "string") {
      if (!exempt && isSecretByName(naming, node)) return this.hide(node, "name", naming);
      const inspected = this.inspect(node, guides, exempt);
      const guess = exempt || !this.guessing ? "off" : guessUnder(guides);
      return guess !== "off" && isSuspect(node) ? this.suspect(node, inspected, guess === "lifted") : inspected;
    }
    if (typeof node !== "object" || node === null) {
      return naming === "password" && typeof node === "number" && !exempt ? this.hide(node, "name", naming) : node;
    }
    if (Array.isArray(node)) return this.visitList(node, naming === "collection" ? "likely" : naming, guides, exempt);
    const tag = (node as UnmaskedMap).$;
    if (tag === undefined) return this.visitMap(node as UnmaskedMap, naming, guides, exempt, false);
    if (isSecret(node)) return this.revisit(node);
    if (isPartial(node)) return this.inspect(node, guides, exempt);
    return tag === "number" && naming === "password" && !exempt ? this.hide(node, "name", naming) : node;
  }

  private visitList(list: readonly Unmasked[], naming: Naming, guides: readonly Guide[], exempt: boolean): Unmasked {
    let copy: Unmasked[] | undefined;
    for (let at = 0; at < list.length; at++) {
      const item = list[at] ?? null;
      const flag = flagBefore(list[at - 1], item);
      const below = guides.length > 0 ? stepAll(guides, at, item) : guides;
      const masked = flag
        ? this.visit(item, argumentNaming(flag, naming), underName(flag, item, below), exempt)
        : this.visit(item, naming, below, exempt);
      if (masked === item) continue;
      copy ??= [...list];
      copy[at] = masked;
    }
    return copy ?? list;
  }

  private visitMap(
    map: UnmaskedMap,
    parent: Naming,
    given: readonly Guide[],
    exempt: boolean,
    root: boolean,
  ): Unmasked {
    const guides = map.kind === "Secret" ? [...given, ...manifestGuides] : given;
    let copy: Record<string, Unmasked> | undefined;
    for (const escaped in map) {
      const child = map[escaped] ?? null;
      const key = unescapeKey(escaped);
      const shownKey = root ? key : this.key(key);
      if (shownKey === key && this.passesOver(child, guides)) continue;
      const naming = namingAmong(map, key, namingWithin(parent, key));
      const stepped = guides.length > 0 ? stepAll(guides, key) : guides;
      const below = this.guessing ? guidesAt(map, key, child, stepped) : stepped;
      const masked = this.visit(child, naming, below, exempt);
      if (masked === child && shownKey === key) continue;
      copy ??= { ...map };
      if (shownKey !== key) delete copy[escaped];
      copy[escapeKey(shownKey)] = masked;
    }
    if (copy) this.finish(map, copy);
    return copy ?? map;
  }

  private visitFlat(map: UnmaskedMap, rootGuides: readonly Guide[]): Unmasked {
    let copy: Record<string, Unmasked> | undefined;
    const blocks = blocksOf(map);
    for (const [escaped, child] of Object.entries(map)) {
      const key = unescapeKey(escaped);
      const steps = key.split(".");
      let naming: Naming = "plain";
      let guides = rootGuides;
      for (const step of steps) {
        const position = /^\d+$/.test(step);
        if (!position) naming = namingWithin(naming, step);
        guides = [...guides.filter((guide) => guide.verdict), ...stepAll(guides, position ? Number(step) : step)];
      }
      const [block, last] = placeOf(escaped);
      const neighbours = blocks.get(block) ?? {};
      naming = namingAmong(neighbours, last, naming);
      guides = guidesAt(neighbours, last, child, guides);
      const masked = /\.[#%]$/.test(key) ? child : this.visit(child, naming, guides, false);
      const [attribute, ...rest] = steps;
      const shownKey = rest.length > 0 ? `${attribute}.${this.key(rest.join("."))}` : key;
      if (masked === child && shownKey === key) continue;
      copy ??= { ...map };
      if (shownKey !== key) delete copy[escaped];
      copy[escapeKey(shownKey)] = masked;
    }
    if (copy) this.finish(map, copy);
    return copy ?? map;
  }
}
