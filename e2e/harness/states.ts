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
