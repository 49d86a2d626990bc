/** The states and plans that a release is given. */

export interface Resource {
  attributes: Record<string, unknown>;
  /** Attributes that Terraform marks sensitive. */
  marked?: string[];
  status?: "tainted";
}

export interface Estate {
  /** By `type.name`. */
  resources: Record<string, Resource>;
  outputs?: Record<string, { value: string; type: "string"; sensitive?: true }>;
}

const TERRAFORM_VERSION = "1.11.5";

function identityOf(address: string): { mode: string; type: string; name: string } {
  const [type = "", name = ""] = address.split(".");
  return { mode: "managed", type, name };
}

function providerOf(address: string): string {
  const [name] = address.split("_");
  return name === "acme" ? "example.com/test/acme" : `registry.terraform.io/hashicorp/${name}`;
}

export function lineageOf(name: string): string {
  return `lineage-of-${name}`;
}

export function stateText(name: string, serial: number, { resources, outputs = {} }: Estate): string {
  const entries = Object.entries(resources).map(([address, { attributes, marked = [], status }]) => ({
    ...identityOf(address),
    provider: `provider["${providerOf(address)}"]`,
    instances: [
      {
        status,
        schema_version: 0,
        attributes,
        sensitive_attributes: marked.map((value) => [{ type: "get_attr", value }]),
      },
    ],
  }));
  const header = { version: 4, terraform_version: TERRAFORM_VERSION, serial, lineage: lineageOf(name) };
  return JSON.stringify({ ...header, outputs, resources: entries });
}

function changeOf(before: Resource | undefined, after: Resource | undefined): object {
  const marks = (side?: Resource): object => Object.fromEntries((side?.marked ?? []).map((name) => [name, true]));
  const action = !before ? "create" : !after ? "delete" : before === after ? "no-op" : "update";
  return {
    actions: [action],
    before: before?.attributes ?? null,
    after: after?.attributes ?? null,
    after_unknown: {},
    before_sensitive: marks(before),
    after_sensitive: marks(after),
  };
}

/** With a variable, outputs and a configuration, since an approval is bound to each. */
export function planText(before: Estate, after: Estate): string {
  const addresses = Object.keys({ ...before.resources, ...after.resources });
  const outputs = Object.entries(after.outputs ?? {}).map(([name, { value, sensitive = false }]) => {
    const old = before.outputs?.[name]?.value ?? null;
    const actions = [old === null ? "create" : old === value ? "no-op" : "update"];
    return [name, { actions, before: old, after: value, before_sensitive: sensitive, after_sensitive: sensitive }];
  });
  return JSON.stringify({
    format_version: "1.2",
    terraform_version: TERRAFORM_VERSION,
    variables: { region: { value: "eu-west-1" } },
    resource_changes: addresses.map((address) => ({
      address,
      ...identityOf(address),
      provider_name: providerOf(address),
      change: changeOf(before.resources[address], after.resources[address]),
    })),
    output_changes: Object.fromEntries(outputs),
    configuration: {
      root_module: {
        resources: Object.keys(after.resources).map((address) => ({ address, ...identityOf(address) })),
        variables: { region: {} },
      },
    },
  });
}

/** `estate`, with these resources added or replaced. */
export function withResources(estate: Estate, resources: Estate["resources"]): Estate {
  return { ...estate, resources: { ...estate.resources, ...resources } };
}
