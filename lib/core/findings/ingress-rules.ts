/** Where each provider keeps its firewall rules. Paths are dotted; a space separates alternatives. */
export interface IngressRule {
  types: string;
  /** Where the rules are. Empty when the resource is itself one rule. */
  at: string;
  sources: string;
  /** Blocks that each have their own `ports` and `protocol`, if the rule has several. */
  services?: string;
  /** The path of a list of ports or ranges, or the paths of a range's two ends. Without it, all ports. */
  ports?: string | [from: string, to: string];
  protocol?: string;
  /** The rule does not count if one of these paths has the value given. */
  unless?: Record<string, string>;
  /** The rule counts only if these paths have the values given. */
  onlyIf?: Record<string, string>;
  /** With no source given, everyone is let in. */
  openByDefault?: true;
}

/** Sources that mean everyone, in lower case. */
export const WORLD = new Set(["0.0.0.0/0", "::/0", "0.0.0.0/1", "128.0.0.0/1", "*", "internet", "any", "/0"]);

/** Serving these to everyone is usually the point. */
export const WEB_PORTS = new Set(["80", "443"]);

const aws = { ports: ["from_port", "to_port"], protocol: "protocol ip_protocol" } satisfies Partial<IngressRule>;
const azure = {
  sources: "source_address_prefix source_address_prefixes",
  ports: "destination_port_range destination_port_ranges",
  protocol: "protocol",
  unless: { direction: "outbound", access: "deny" },
};

export const INGRESS: IngressRule[] = [
  {
    ...aws,
    types: "aws_security_group aws_default_security_group",
    at: "ingress",
    sources: "cidr_blocks ipv6_cidr_blocks",
  },
  {
    ...aws,
    types: "aws_security_group_rule",
    at: "",
    sources: "cidr_blocks ipv6_cidr_blocks",
    unless: { type: "egress" },
  },
  { ...aws, types: "aws_vpc_security_group_ingress_rule", at: "", sources: "cidr_ipv4 cidr_ipv6" },
  { ...azure, types: "azurerm_network_security_group", at: "security_rule" },
  { ...azure, types: "azurerm_network_security_rule", at: "" },
  {
    types: "azurerm_*_firewall_rule",
    at: "",
    sources: "",
    onlyIf: { start_ip_address: "0.0.0.0", end_ip_address: "255.255.255.255" },
    openByDefault: true,
  },
  {
    types: "google_compute_firewall",
    at: "",
    sources: "source_ranges",
    services: "allow",
    ports: "ports",
    protocol: "protocol",
    unless: { direction: "egress", disabled: "true", "deny.protocol": "*" },
  },
  { types: "google_sql_database_instance", at: "settings.ip_configuration.authorized_networks", sources: "value" },
  { types: "google_container_cluster", at: "master_authorized_networks_config.cidr_blocks", sources: "cidr_block" },
  {
    types: "kubernetes_service kubernetes_service_v1",
    at: "spec",
    sources: "load_balancer_source_ranges",
    ports: "port.port",
    onlyIf: { type: "loadbalancer" },
    openByDefault: true,
  },
  {
    types: "kubernetes_network_policy kubernetes_network_policy_v1",
    at: "spec.ingress",
    sources: "from.ip_block.cidr",
    ports: "ports.port",
  },
];
