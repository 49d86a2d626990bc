/** Plans that change many firewall rules, as each cloud's provider writes them. */

type Values = Record<string, unknown>;

/** Every tenth rule is open to the world. A change moves a rule to another port. */
function ruleFacts(index: number, changed: boolean): { name: string; port: number; source: string } {
  const source = index % 10 === 0 ? "0.0.0.0/0" : `10.${index >> 8}.${index & 255}.0/24`;
  return { name: `rule-${index}`, port: 1024 + 4 * index + (changed ? 2 : 0), source };
}

interface Cloud {
  rule(facts: ReturnType<typeof ruleFacts>, index: number): Values;
  /** The type of a resource that is one rule, and what it has besides. */
  single: [type: string, values: (rule: Values, source: string) => Values];
  group: [type: string, values: (rules: Values[]) => Values];
}

export const CLOUDS = {
  AWS: {
    rule: ({ name, port, source }) => ({
      description: name,
      from_port: port,
      to_port: port,
      protocol: "tcp",
      cidr_blocks: [source],
      ipv6_cidr_blocks: [],
      self: false,
    }),
    single: ["aws_security_group_rule", (rule) => ({ ...rule, type: "ingress", security_group_id: "sg-0123456789" })],
    group: ["aws_security_group", (ingress) => ({ name: "edge", ingress })],
  },
  Azure: {
    rule: ({ name, port, source }, index) => ({
      name,
      priority: 100 + index,
      direction: "Inbound",
      access: "Allow",
      protocol: "Tcp",
      source_address_prefix: source,
      destination_port_range: String(port),
    }),
    single: ["azurerm_network_security_rule", (rule) => ({ ...rule, network_security_group_name: "edge" })],
    group: ["azurerm_network_security_group", (rules) => ({ name: "edge", security_rule: rules })],
  },
  Google: {
    rule: ({ port }) => ({ protocol: "tcp", ports: [String(port)] }),
    single: [
      "google_compute_firewall",
      (rule, source) => ({ network: "edge", source_ranges: [source], allow: [rule] }),
    ],
    group: ["google_compute_firewall", (allow) => ({ network: "edge", source_ranges: ["0.0.0.0/0"], allow })],
  },
} satisfies Record<string, Cloud>;

export type CloudName = keyof typeof CLOUDS;

export function planOf(changes: { type: string; before: Values | null; after: Values | null }[]): Buffer {
  const entries = changes.map(({ type, before, after }, index) => ({
    address: `${type}.this[${index}]`,
    mode: "managed",
    type,
    name: "this",
    index,
    provider_name: `registry.terraform.io/hashicorp/${type.split("_")[0]}`,
    change: { actions: [before ? (after ? "update" : "delete") : "create"], before, after },
  }));
  return Buffer.from(JSON.stringify({ format_version: "1.2", terraform_version: "1.15.5", resource_changes: entries }));
}

export function firewallPlan(name: CloudName, layout: "single" | "group", count: number): Buffer {
  const { rule, single, group }: Cloud = CLOUDS[name];
  const indexes = [...Array(count).keys()];
  const ruleAt = (index: number, changed: boolean): Values => rule(ruleFacts(index, changed), index);
  if (layout === "group") {
    const side = (changed: boolean): Values => group[1](indexes.map((index) => ruleAt(index, changed)));
    return planOf([{ type: group[0], before: side(false), after: side(true) }]);
  }
  return planOf(
    indexes.map((index) => {
      const side = (changed: boolean): Values => single[1](ruleAt(index, changed), ruleFacts(index, changed).source);
      return { type: single[0], before: side(false), after: side(true) };
    }),
  );
}
