export interface TestObject {
  attributes: Record<string, unknown>;
  /** Attributes that Terraform marks sensitive. */
  marked?: string[];
  key?: string;
}

/** The bytes of a small state, with one `thing` for each name. */
export function smallState(serial: number, things: Record<string, TestObject> = {}, rest: object = {}): Buffer {
  const resources = Object.entries(things).map(([name, { attributes, marked = [], key }]) => ({
    mode: "managed",
    type: "thing",
    name,
    provider: 'provider["example.com/test/thing"]',
    instances: [
      { index_key: key, attributes, sensitive_attributes: marked.map((value) => [{ type: "get_attr", value }]) },
    ],
  }));
  return Buffer.from(
    JSON.stringify({
      version: 4,
      terraform_version: "1.11.5",
      serial,
      lineage: "lineage-1",
      outputs: {},
      resources,
      ...rest,
    }),
  );
}

/** The output of `providers schema -json` for a provider with one type, both named `type`. */
export function smallSchema(type: string, attributes: object): Buffer {
  const provider = { resource_schemas: { [type]: { block: { attributes } } } };
  return Buffer.from(
    JSON.stringify({ format_version: "1.0", provider_schemas: { [`example.com/test/${type}`]: provider } }),
  );
}

/** The bytes of a plan that creates `TYPE.a`. */
export function smallPlan(after: object, type = "thing"): Buffer {
  const change = { actions: ["create"], before: null, after };
  const resource_changes = [{ address: `${type}.a`, mode: "managed", type, name: "a", change }];
  return Buffer.from(JSON.stringify({ format_version: "1.2", resource_changes }));
}
