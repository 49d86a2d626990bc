/**
 * Many objects repeat what other resources manage: a security group lists its rules, and a bucket its policy. The next
 * refresh after an apply reports all of that as drift. Those other resources report their own drift, so only what none
 * of them accounts for is the object's.
 */
import { canonical } from "@/lib/core/diff/equality";
import { groupBy } from "@/lib/core/lists/group-by";
import type { PlannedChange } from "@/lib/core/terraform/model";
import { childOf, entriesOf, isList, isMap } from "@/lib/core/terraform/value";
import { type Difference, essenceOf, isAmong, isUnset, itemsOf, type Side } from "./differences";
import { firewallRules, withoutUnknownSources } from "./security-groups";

/** A managed object, as the refresh found it. */
export type Neighbour = Pick<PlannedChange, "address" | "type" | "after">;

interface RepeatedList {
  /** The types that manage its items. */
  by: string[];
  /** What names an item, under the same names in those types unless `as` gives theirs. */
  keys: string[];
  as?: string[];
  /** Which of them belong in this list. */
  where?: [attribute: string, value: boolean];
}

const ROUTE_KEYS = ["cidr_block", "ipv6_cidr_block", "destination_prefix_list_id"];
const ROUTE_NAMES = ["destination_cidr_block", "destination_ipv6_cidr_block", "destination_prefix_list_id"];
const ACL_RULE = { by: ["aws_network_acl_rule"], keys: ["rule_no"], as: ["rule_number"] };
const named = (type: string): RepeatedList => ({ by: [type], keys: ["name"] });

const LISTS = new Map<string, RepeatedList>([
  ["aws_route_table.route", { by: ["aws_route"], keys: ROUTE_KEYS, as: ROUTE_NAMES }],
  ["aws_network_acl.ingress", { ...ACL_RULE, where: ["egress", false] }],
  ["aws_network_acl.egress", { ...ACL_RULE, where: ["egress", true] }],
  ["aws_iam_role.inline_policy", named("aws_iam_role_policy")],
  ["aws_instance.ebs_block_device", { by: ["aws_volume_attachment"], keys: ["volume_id"] }],
  ["aws_route53_zone.vpc", { by: ["aws_route53_zone_association"], keys: ["vpc_id"] }],
  ["aws_network_interface.attachment", { by: ["aws_network_interface_attachment"], keys: ["attachment_id"] }],
  ["azurerm_network_security_group.security_rule", named("azurerm_network_security_rule")],
  ["azurerm_virtual_network.subnet", named("azurerm_subnet")],
  ["azurerm_route_table.route", named("azurerm_route")],
  ["azurerm_key_vault.access_policy", { by: ["azurerm_key_vault_access_policy"], keys: ["object_id"] }],
  ["google_container_cluster.node_pool", named("google_container_node_pool")],
]);

/** Attributes that other types manage whole, where that is not simply named after them. */
const OWNERS = new Map([
  ["aws_s3_bucket.acceleration_status", "aws_s3_bucket_accelerate_configuration"],
  ["aws_s3_bucket.cors_rule", "aws_s3_bucket_cors_configuration"],
  ["aws_s3_bucket.grant", "aws_s3_bucket_acl"],
  ["aws_s3_bucket.lifecycle_rule", "aws_s3_bucket_lifecycle_configuration"],
  ["aws_s3_bucket.object_lock_enabled", "aws_s3_bucket_object_lock_configuration"],
  ["aws_s3_bucket.request_payer", "aws_s3_bucket_request_payment_configuration"],
  ...["", "_domain", "_endpoint"].map(
    (end) => [`aws_s3_bucket.website${end}`, "aws_s3_bucket_website_configuration"] as const,
  ),
  ...["instance", "network_interface", "association_id", "private_ip"].map(
    (name) => [`aws_eip.${name}`, "aws_eip_association aws_nat_gateway"] as const,
  ),
  ["aws_autoscaling_group.traffic_source", "aws_autoscaling_attachment"],
]);

const JOINS = /_(attachment|association|membership)$/;
const LISTED_TYPES = new Set([
  ...[...LISTS.values()].flatMap(({ by }) => by),
  ...[...OWNERS.values()].flatMap((types) => types.split(" ")),
]);
const NAMING = ["id", "arn", "name", "url", "self_link"];

/** Whether objects of a type may account for drift of the others. */
export function mayAccountFor(drifted: ReadonlySet<string>): (type: string) => boolean {
  const extendsOne = (type: string): boolean =>
    [...type.matchAll(/_/g)].some(({ index }) => drifted.has(type.slice(0, index)));
  return (type) =>
    LISTED_TYPES.has(type) || JOINS.test(type) || /security_group\w*_rule$/.test(type) || extendsOne(type);
}

function attributeOf(object: Side, name: string): Side {
  return isMap(object) ? childOf(object, name) : undefined;
}

/** A role and a user may share a name, so the attribute that holds it must be named after the type too. */
function refersTo(attribute: string, type: string): boolean {
  const noun = attribute.replace(/(^|_)(id|arn|name|url|identifier)s?$|s$/, "");
  if (noun === "") return attribute === "arn";
  return type.endsWith(`_${noun}`) || (noun === "allocation" && type === "aws_eip");
}

export interface Accounted {
  /** What the attribute would be, had nothing happened outside Terraform. */
  expected: Side;
  /** Some resource manages it, or a part of it. */
  managed: boolean;
}

function listAccounted({ before, after }: Difference, list: RepeatedList, related: Neighbour[]): Accounted {
  const { by, keys, as = keys, where } = list;
  const keyOf = (object: Side, names: string[]): string =>
    names.map((name) => essenceOf(attributeOf(object, name))).join();
  const owners = related.filter(
    ({ type, after }) => by.includes(type) && (!where || Boolean(attributeOf(after, where[0])) === where[1]),
  );
  const owned = new Set(owners.map((owner) => keyOf(owner.after, as)));
  const wasThere = isAmong(before);
  const expected = itemsOf(after).filter((item) => wasThere(item) || owned.has(keyOf(item, keys)));
  return { expected, managed: owners.length > 0 };
}

/** Ids that are there because a resource joins the two objects, as a policy attachment does. */
function joinsAccounted({ before, after }: Difference, related: Neighbour[]): Accounted | undefined {
  const given = related.flatMap(({ type, after }) =>
    JOINS.test(type) && isMap(after) ? Object.values(after) : NAMING.map((name) => attributeOf(after, name) ?? null),
  );
  const isJoined = isAmong(
    given.filter((value) => !isUnset(value) && typeof value !== "boolean" && typeof value !== "number"),
  );
  if (!isList(after)) return after !== undefined && isJoined(after) ? { expected: after, managed: true } : undefined;
  const wasThere = isAmong(before);
  if (!after.some(isJoined)) return undefined;
  return { expected: after.filter((item) => wasThere(item) || isJoined(item)), managed: true };
}

/** Undefined for an attribute that is not known to repeat anything. */
export type Accountant = (object: Neighbour, difference: Difference) => Accounted | undefined;

export function accountantOf(neighbours: readonly Neighbour[]): Accountant {
  const mentions = neighbours.flatMap((neighbour) =>
    (isMap(neighbour.after) ? entriesOf(neighbour.after) : []).flatMap(([attribute, value]) =>
      (isList(value) ? value : [value])
        .filter((item) => !isUnset(item) && !isMap(item))
        .map((item) => ({ neighbour, attribute, value: canonical(item) })),
    ),
  );
  const byValue = groupBy(mentions, ({ value }) => value);
  const known = new Map<string, Neighbour[]>();
  const relatedTo = ({ address, type, after }: Neighbour): Neighbour[] => {
    const names = new Set(NAMING.map((name) => canonical(attributeOf(after, name))));
    const found = [...names].flatMap((name) => byValue.get(name) ?? []);
    const own = found.filter(({ neighbour, attribute }) => neighbour.address !== address && refersTo(attribute, type));
    return [...new Set(own.map(({ neighbour }) => neighbour))];
  };

  return (object, difference) => {
    const { path, before, after } = difference;
    const type = object.type.replace(/^aws_default_/, "aws_");
    const attribute = String(path[0]);
    const name = `${type}.${attribute}`;
    const related = known.get(object.address) ?? relatedTo({ ...object, type });
    known.set(object.address, related);
    if (type === "aws_security_group" && (attribute === "ingress" || attribute === "egress")) {
      const rules = firewallRules(related, attribute);
      return {
        expected: withoutUnknownSources(after, before, rules, attributeOf(object.after, "id")),
        managed: rules.length > 0,
      };
    }
    const list = path.length === 1 ? LISTS.get(name) : undefined;
    if (list) return listAccounted(difference, list, related);
    const owners = OWNERS.get(name)?.split(" ") ?? [`${type}_${attribute}`];
    // A type that is named after a list manages only one of its items.
    const isOneThing = itemsOf(after).length <= 1 || OWNERS.has(name);
    if (isOneThing && related.some((other) => owners.includes(other.type))) return { expected: after, managed: true };
    const joined = path.length === 1 ? joinsAccounted(difference, related) : undefined;
    if (joined) return joined;
    // It goes when Terraform destroys the last resource that managed it.
    const mayBeEmptied = OWNERS.has(name) || /^(managed_policy_arns|policy)$/.test(attribute);
    return mayBeEmptied && isUnset(after) ? { expected: after, managed: false } : undefined;
  };
}
