/** Single values that are large, each in two editions that differ in one place. */

const lines = (count: number, line: (index: number) => string): string[] =>
  Array.from({ length: count }, (_, at) => line(at));

export interface LargeValue {
  type: string;
  attribute: string;
  /** A word that stands in it. */
  word: string;
  edition(scale: number, serial: number): unknown;
}

export const LARGE_VALUES: Record<string, LargeValue> = {
  "A 15 MB string": {
    type: "local_file",
    attribute: "content",
    word: "revision",
    edition: (scale, serial) =>
      `${lines(600_000 * scale, (at) => `row ${100_000 + at} of the export`).join(";")} revision ${serial}`,
  },
  "A 5 MB Helm manifest": {
    type: "helm_release",
    attribute: "manifest",
    word: "ConfigMap",
    edition: (scale, serial) =>
      lines(25_000 * scale, (at) => {
        const data = `  replicas: "${at === 20 ? serial : 1}"\n  upstream: http://service-${at}.shop.svc:8080/health`;
        return `---\n# Source: shop/templates/config.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: config-${at}\n  namespace: shop\ndata:\n${data}\n`;
      }).join(""),
  },
  "A list of 200,000 items": {
    type: "aws_wafv2_ip_set",
    attribute: "addresses",
    word: "10.0.0.77",
    edition: (scale, serial) =>
      lines(200_000 * scale, (at) => `${at === 20 ? 20 + serial : 10}.${at >> 16}.${(at >> 8) & 255}.${at & 255}/32`),
  },
};

/** It holds the value as an attribute of `<type>.large`, and as the output `large`. */
export function stateHolding({ type, attribute }: LargeValue, value: unknown, serial: number): Buffer {
  const provider = `provider["registry.terraform.io/hashicorp/${type.split("_")[0]}"]`;
  const instances = [{ schema_version: 0, attributes: { id: "large", [attribute]: value } }];
  const resources = [{ mode: "managed", type, name: "large", provider, instances }];
  const outputs = { large: { value, type: typeof value === "string" ? "string" : ["list", "string"] } };
  const header = { version: 4, terraform_version: "1.15.5", serial, lineage: `lineage-of-${type}` };
  return Buffer.from(JSON.stringify({ ...header, outputs, resources }, null, 2));
}
