/**
 * A selection is kept with every key replaced by its stand-in. It then holds no secret, and means the same in a raw
 * file as in the index, however far that is masked later.
 */
import { standIn } from "@/lib/core/secrets/digest";
import type { Hasher } from "@/lib/core/secrets/model";
import { replaceKeys } from "@/lib/core/terraform/address";
import { listed } from "@/lib/core/text/words";
import { ServiceError } from "@/lib/platform/process/errors";
import { canonicalAddress, namesOf } from "./selection";

function hidden(address: string, hasher: Hasher): string {
  return replaceKeys(address, (key) => standIn(key, hasher));
}

export function keptForm(addresses: readonly string[], hasher: Hasher): string[] {
  return [...new Set(addresses.map((address) => hidden(address, hasher)))].sort();
}

/** Says whether a kept selection takes in an instance. */
export function pickerOf(selection: readonly string[], hasher: Hasher): (address: string) => boolean {
  const picked = new Set(selection);
  const known = new Map<string, boolean>();
  return (address) => {
    const isPicked = known.get(address) ?? namesOf(hidden(address, hasher)).some((name) => picked.has(name));
    known.set(address, isPicked);
    return isPicked;
  };
}

export function quoted(addresses: readonly string[]): string {
  return listed(addresses.map((address) => (address.length > 300 ? `${address.slice(0, 300)}…` : address)));
}

/** A selection that is there but names nothing must never pass for a whole rollback. */
export function readAddresses(given: readonly string[]): string[] {
  const invalid = (message: string): ServiceError => new ServiceError("invalid", message, "bad-address");
  if (given.length === 0 || given.some((text) => text.trim() === "")) {
    const what = given.length === 0 ? "The list of addresses is empty" : "An address is blank";
    throw invalid(`${what}. Name what to restore, or leave the addresses out to roll back the whole state.`);
  }
  const addresses = given.map(canonicalAddress);
  const wrong = given.filter((_, at) => addresses[at] === undefined);
  if (wrong.length === 0) return [...new Set(addresses as string[])];
  throw invalid(
    `Not the address of a resource or module: ${quoted(wrong)}. Write each by itself, as Terraform prints it, such as aws_instance.web[0] or module.network["eu"].`,
  );
}

/**
 * Each address as the index shows it now, and those that no instance answers to. A secret key is found only by its
 * stand-in, so that a preview cannot confirm a guess at it.
 */
export function findAddresses(
  addresses: readonly string[],
  instances: readonly { address: string }[],
  hasher: Hasher,
): { found: string[]; missing: string[] } {
  const names = new Map<string, string>();
  for (const { address } of instances) for (const name of namesOf(address)) names.set(name, name);
  if (addresses.some((address) => !names.has(address)))
    for (const name of [...names.keys()]) names.set(hidden(name, hasher), name);
  return {
    found: [...new Set(addresses.flatMap((address) => names.get(address) ?? []))],
    missing: addresses.filter((address) => !names.has(address)),
  };
}
