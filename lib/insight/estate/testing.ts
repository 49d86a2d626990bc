/** Builds small state files for the tests of the estate's views. */
import { stateWith } from "@/lib/core/diff/testing";

type Fields = Record<string, unknown>;
type TestResource = [address: string, attributes: Fields, instanceFields?: Fields];

export function resource(...parts: TestResource): TestResource {
  return parts;
}

export function stateOf(header: { serial?: number; lineage: string }, resources: TestResource[]): Buffer {
  return Buffer.from(JSON.stringify(stateWith(resources, { serial: 1, ...header })));
}
