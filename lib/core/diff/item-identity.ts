/** What says which item of a list this is, wherever it stands. */
import { parseEmbeddedJson } from "@/lib/core/terraform/exact-json";
import { childOf, isList, isMap, isPartial, type Path, type Value, valueAt } from "@/lib/core/terraform/value";
import { looksLikeYaml, parseYaml } from "./yaml";

type Item = Value | undefined;

/** An item's name, as a label has it: `Sid=Orders`, `Service/search`. */
export type ItemIdentity = (item: Item) => string | undefined;

/** Fields that name a list item, the most telling first. */
const IDENTITY_FIELDS = [
  ...["Sid", "name", "Name", "key", "Key", "id", "Id", "device_name", "rule_no", "rule_number", "path_pattern"],
  ...["origin_id", "attribute_name", "containerPort", "container_port", "mountPath", "mount_path", "path", "host"],
  ...["cidr_block", "priority", "port", "description"],
];

/** The first and last port of a network rule, or its list of ports, as providers name them. */
const PORT_FIELDS = [
  ["from_port", "to_port"],
  ["FromPort", "ToPort"],
  ["port_range_min", "port_range_max"],
  ["destination_port_range"],
  ["destination_port_ranges"],
  ["port_range"],
  ["ports"],
];
const PROTOCOL_FIELDS = ["protocol", "ip_protocol", "IpProtocol"];

/** A number or a text with nothing masked in it. */
export function plainText(value: Item): string | undefined {
  if (typeof value === "number") return String(value);
  return typeof value === "string" && value !== "" && !value.includes("⟦") ? value : undefined;
}

/** The same, or a list of them. */
export function plainTexts(value: Item): string | undefined {
  if (!isList(value)) return plainText(value);
  const texts = value.map(plainText);
  return texts.length > 0 && !texts.includes(undefined) ? texts.join(" ") : undefined;
}

/** `tcp 443`, `udp 5000-5100` or `all traffic`, if the item is a network rule. */
export function portsOf(item: Item): string | undefined {
  if (!isMap(item)) return undefined;
  const protocol = PROTOCOL_FIELDS.map((field) => plainText(childOf(item, field))).find(Boolean);
  if (protocol === undefined) return undefined;
  const ports = PORT_FIELDS.map((fields) => fields.map((field) => plainTexts(childOf(item, field)))).find(
    (found) => !found.includes(undefined),
  );
  if (!ports) return undefined;
  return protocol === "-1" ? "all traffic" : `${protocol} ${[...new Set(ports)].join("-")}`;
}

/** The last few documents read, since each item of a list is asked for its name several times. */
const documents = new Map<string, Item>();
const DOCUMENTS_KEPT = 256;
const LONGEST_MANIFEST = 100_000;

/** The one document in a text that may be a manifest. */
function documentIn(text: string): Item {
  if (text.length > LONGEST_MANIFEST || !text.includes("kind") || !text.includes("metadata")) return undefined;
  if (documents.has(text)) return documents.get(text);
  const yaml = (): Value[] => (looksLikeYaml(text) ? (parseYaml(text)?.documents ?? []) : []);
  // The text is part of a masked value, so what it parses to is masked too.
  const json = parseEmbeddedJson(text) as Item;
  const [document, another] = json ? [json] : yaml();
  if (documents.size >= DOCUMENTS_KEPT) documents.clear();
  documents.set(text, another ? undefined : document);
  return documents.get(text);
}

function manifestName(item: Item, withNamespace = false): string | undefined {
  const text = isPartial(item) ? item.text : item;
  const document = typeof text === "string" ? documentIn(text) : item;
  if (!isMap(document)) return undefined;
  const at = (...path: Path): string | undefined => plainText(valueAt(document, path));
  const [kind, name] = [at("kind"), at("metadata", "name")];
  if (kind === undefined || name === undefined) return undefined;
  return [kind, withNamespace && at("metadata", "namespace"), name].filter(Boolean).join("/");
}

/** Kubernetes has no renaming: another kind or name is another object, however alike the two are. */
export function isAnotherManifest(before: Item, after: Item): boolean {
  const [old, next] = [manifestName(before), manifestName(after)];
  return old !== undefined && next !== undefined && old !== next;
}

function byField(label: string, path: Path): ItemIdentity {
  return (item) => {
    const name = isMap(item) ? plainText(valueAt(item, path)) : undefined;
    return name && `${label}=${name}`;
  };
}

const IDENTITIES: ItemIdentity[] = [
  (item) => manifestName(item),
  (item) => manifestName(item, true),
  ...IDENTITY_FIELDS.map((field) => byField(field, [field])),
  byField("name", ["metadata", "name"]),
  byField("name", ["metadata", 0, "name"]),
];

/** The first way of naming that fits at least half of the items, and gives no two items of one side the same name. */
export function identityOf(before: readonly Value[], after: readonly Value[]): ItemIdentity | undefined {
  const nameable = (item: Value): boolean => isMap(item) || manifestName(item) !== undefined;
  if (!before.some(nameable) && !after.some(nameable)) return undefined;
  return IDENTITIES.find((nameOf) =>
    [before, after].every((items) => {
      const names = items.flatMap((item) => nameOf(item) ?? []);
      return names.length * 2 >= items.length && new Set(names).size === names.length;
    }),
  );
}
