/** AWS gathers a group's rules by port, so a source that was added by hand may share an item with managed ones. */
import { isMap, type Path, type Value, type ValueMap } from "@/lib/core/terraform/value";
import { essenceOf, isUnset, itemsOf, type Side } from "./differences";

const SOURCE_LISTS = ["cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "security_groups"];
const PROTOCOLS: Record<string, string> = { all: "-1", "1": "icmp", "6": "tcp", "17": "udp", "58": "icmpv6" };

function present(...values: Side[]): Value[] {
  return values.filter((value): value is Value => !isUnset(value));
}

/** The resources that manage one direction of a group's rules, each in the form of the group's own items. */
export function firewallRules(related: readonly { type: string; after: Value }[], direction: string): ValueMap[] {
  return related.flatMap(({ type, after: rule }): ValueMap[] => {
    if (!isMap(rule)) return [];
    if (type === "aws_security_group_rule" && rule.type === direction)
      return [{ ...rule, security_groups: present(rule.source_security_group_id) }];
    if (type !== `aws_vpc_security_group_${direction}_rule`) return [];
    return [
      {
        ...rule,
        protocol: rule.ip_protocol ?? null,
        cidr_blocks: present(rule.cidr_ipv4),
        ipv6_cidr_blocks: present(rule.cidr_ipv6),
        prefix_list_ids: present(rule.prefix_list_id),
        security_groups: present(rule.referenced_security_group_id),
      },
    ];
  });
}

/** AWS drops the ports of a rule for every protocol. */
export function isIdlePort(rule: Side, [name]: Path): boolean {
  return (name === "from_port" || name === "to_port") && isMap(rule) && (rule.protocol ?? rule.ip_protocol) === "-1";
}

function openingOf(rule: ValueMap, source: Side): string {
  const given = String(rule.protocol).toLowerCase();
  const protocol = Object.hasOwn(PROTOCOLS, given) ? PROTOCOLS[given] : given;
  const ports = protocol === "-1" ? [] : [rule.from_port, rule.to_port];
  // Another account's group may be written with or without that account.
  const from = typeof source === "string" ? source.replace(/^\d+\/(?=sg-)/, "") : source;
  return [protocol, ...ports, from].map((part) => essenceOf(part)).join();
}

/** The `real` items, less each source that is neither in the `stored` ones nor managed. */
export function withoutUnknownSources(real: Side, stored: Side, managed: ValueMap[], groupId: Side): Value[] {
  const sourcesOf = (rule: ValueMap): Side[] => [
    ...SOURCE_LISTS.flatMap((name) => itemsOf(rule[name])),
    ...(rule.self === true ? [groupId] : []),
  ];
  const rules = [...itemsOf(stored).filter((item): item is ValueMap => isMap(item)), ...managed];
  const known = new Set(rules.flatMap((rule) => sourcesOf(rule).map((source) => openingOf(rule, source))));
  return itemsOf(real).flatMap((item): Value[] => {
    if (!isMap(item)) return [];
    const isKnown = (source: Side): boolean => known.has(openingOf(item, source));
    const sources = sourcesOf(item);
    if (!sources.some(isKnown)) return [];
    if (sources.every(isKnown)) return [item];
    const lists = SOURCE_LISTS.map((name) => [name, itemsOf(item[name]).filter(isKnown)]);
    return [{ ...item, ...Object.fromEntries(lists), self: item.self === true && isKnown(groupId) }];
  });
}
