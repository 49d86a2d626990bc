/** Builds small states for the tests of the estate's views. */

export interface TestResource {
  /** `type.name`, with any `module.x.` or `data.` before it and `[0]` after. */
  address: string;
  attributes: Record<string, unknown>;
  /** More fields of the instance, such as `status` or `dependencies`. */
  extra?: Record<string, unknown>;
}

interface TestHeader {
  serial?: number;
  lineage: string;
  outputs?: Record<string, unknown>;
}

export function resource(
  address: string,
  attributes: TestResource["attributes"],
  extra?: TestResource["extra"],
): TestResource {
  return { address, attributes, extra };
}

function entryOf({ address, attributes, extra }: TestResource): unknown {
  const [, module, data, type = "", name, key] =
    /^(?:(module\..+?)\.)??(data\.)?(\w+)\.(\w+)(?:\[(\d+)\])?$/.exec(address) ?? [];
  return {
    module,
    mode: data ? "data" : "managed",
    type,
    name,
    provider: `provider["registry.terraform.io/hashicorp/${type.split("_")[0]}"]`,
    instances: [{ index_key: key && Number(key), attributes, ...extra }],
  };
}

export function stateOf({ serial = 1, lineage, outputs = {} }: TestHeader, resources: TestResource[]): Buffer {
  const state = {
    ...{ version: 4, terraform_version: "1.9.0", serial, lineage },
    outputs: Object.fromEntries(Object.entries(outputs).map(([name, value]) => [name, { value, type: "string" }])),
    resources: resources.map(entryOf),
  };
  return Buffer.from(JSON.stringify(state));
}
