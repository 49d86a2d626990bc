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

function typeOf(value: unknown): unknown {
  if (Array.isArray(value)) return ["tuple", value.map(typeOf)];
  if (typeof value !== "object" || value === null) return typeof value;
  return ["object", Object.fromEntries(Object.entries(value).map(([name, child]) => [name, typeOf(child)]))];
}

/** A state that holds these outputs of another, as Terraform writes it. */
export function remoteReader(config: Fields, outputs: Fields, defaults?: Fields): Buffer {
  const typed = (value: Fields): Fields => ({ value, type: typeOf(value) });
  const backend = "address" in config ? "http" : "s3";
  const attributes = {
    backend,
    config: typed(config),
    outputs: typed(outputs),
    defaults: defaults ? typed(defaults) : null,
  };
  return stateOf({ lineage: JSON.stringify(config) }, [["data.terraform_remote_state.other", attributes]]);
}
