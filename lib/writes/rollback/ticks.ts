/** The ticks of a preview, and how a URL keeps them. Pure, so that the browser may import it. */
import type { Action, Diff } from "@/lib/core/diff/model";
import { coveredBy } from "./selection";

/** One line that can be ticked: an instance that differs between the head and the older version. */
export interface Choice {
  address: string;
  /** What restoring it does to the record. */
  action: Action;
  /** The other address of an object that has moved. The two are ticked together. */
  movedTo?: string;
}

/** `diff` runs from the head to the older version. */
export function choicesOf({ changes }: Pick<Diff, "changes">): Choice[] {
  const choices = new Map<string, Choice>();
  for (const { address, action, previousAddress } of changes) {
    const known = choices.get(address);
    const movedTo = known?.movedTo ?? previousAddress;
    choices.set(address, {
      address,
      action: known && known.action !== action ? "replace" : action,
      ...(movedTo && { movedTo }),
    });
  }
  return [...choices.values()];
}

function addressesOfChoice({ address, movedTo }: Choice): string[] {
  return movedTo ? [address, movedTo] : [address];
}

export function addressesOfChoices(choices: readonly Choice[]): string[] {
  return [...new Set(choices.flatMap(addressesOfChoice))];
}

/** `ticks=none` is a restore with nothing ticked yet, which a URL with no ticks at all would turn into a whole rollback. */
export const NO_TICKS = "none";

/** A request carries its URL up to three times, in 16 kB of headers. */
const LONGEST_QUERY = 1500;

export function spelledOut(addresses: readonly string[]): [name: string, value: string][] | undefined {
  const params = addresses.map((address): [string, string] => ["address", address]);
  return new URLSearchParams(params).toString().length <= LONGEST_QUERY ? params : undefined;
}

/** A few addresses are spelled out. More become `ticks=HEAD.BITS`: a bit for each address of the choices under that head. */
export function tickParams(
  addresses: readonly string[],
  headId: string,
  choices: readonly Choice[],
): [name: string, value: string][] {
  if (addresses.length === 0) return [["ticks", NO_TICKS]];
  const spelled = spelledOut(addresses);
  if (spelled) return spelled;
  const [all, isTicked] = [addressesOfChoices(choices), coveredBy(addresses)];
  const bytes = new Uint8Array(Math.ceil(all.length / 8));
  for (const [at, address] of all.entries())
    if (isTicked(address)) bytes[at >> 3] = (bytes[at >> 3] ?? 0) | (1 << (at & 7));
  const bits = btoa(String.fromCharCode(...bytes))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
  return [["ticks", `${headId}.${bits}`]];
}

/** Undefined unless `bits` is for a list of just this length. */
export function readBits(bits: string, all: readonly string[]): string[] | undefined {
  if (!/^[\w-]*$/.test(bits) || bits.length !== Math.ceil((Math.ceil(all.length / 8) * 4) / 3)) return undefined;
  const bytes = atob(bits.replaceAll("-", "+").replaceAll("_", "/"));
  return all.filter((_, at) => bytes.charCodeAt(at >> 3) & (1 << (at & 7)));
}
