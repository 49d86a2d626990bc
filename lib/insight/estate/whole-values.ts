/** What a search ranks first: the values that an instance holds whole, and the names that are its own. */
import { crc32 } from "node:zlib";
import type { Instance } from "@/lib/core/terraform/model";
import { valueAt } from "@/lib/core/terraform/value";
import { foldCase, GAP, leavesOf, readableName } from "./readable";

export type Searchable = Pick<Instance, "address" | "attributes"> & Partial<Pick<Instance, "mode">>;

export const OWN_NAME_ATTRIBUTES = ["id", "arn", "self_link"];

const IP_ADDRESSES = /(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)/g;

/** In `10.0.0.6/32` or a URL, an IP address is still that address, which it is not in `10.0.0.61`. */
export function ipAddressesIn(text: string): RegExpExecArray[] {
  return [...text.matchAll(IP_ADDRESSES)];
}

/** Case-folded. A data source only reads an object, so its id is not its own. */
export function ownNames({ address, mode, attributes }: Searchable): string[] {
  const ids = mode === "managed" ? OWN_NAME_ATTRIBUTES.map((name) => valueAt(attributes, [name])) : [];
  return [readableName(address), ...ids].filter((name) => typeof name === "string").map(foldCase);
}

export function valueHash(folded: string): number {
  return crc32(folded) | 0;
}

export function ownNameHash(folded: string): number {
  return valueHash(GAP + folded);
}

/** They only narrow a search, so a collision costs one needless read. */
export function wholeValueHashes(instance: Searchable): number[] {
  const values = new Set(leavesOf(instance.attributes).map(({ text }) => foldCase(text)));
  const addresses = [...values].flatMap(ipAddressesIn).map(([address]) => address);
  return [...new Set([...[...values, ...addresses].map(valueHash), ...ownNames(instance).map(ownNameHash)])];
}
