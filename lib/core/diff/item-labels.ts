/** What stands between the brackets in a row's label. No two objects of one list get the same. */
import { groupBy } from "@/lib/core/lists/group-by";
import { entriesOf, isList, isMap, type Value } from "@/lib/core/terraform/value";
import { identical } from "./equality";
import { plainTexts, portsOf } from "./item-identity";
import type { ListMatch } from "./lists";

type Position = number | undefined;

/** One item, through the change. A side that it is not on has no position. */
interface Item {
  from: Position;
  to: Position;
  /** Its value on each side that has it, the newer last. */
  forms: Value[];
}

const MAX_NAME_LENGTH = 60;
const MOST_FIELDS = 2;
const DEEPEST_FIELD = 2;
/** Finding what sets an item apart compares it with each other one. Longer lists go by position. */
const MOST_DESCRIBED = 300;

/** Fields that tend to say what an item is about, and those that are only what it holds. */
const TELLING = /(name|id|key|type|kind|port|cidr|blocks|groups|path|host|arn|prefix|role|resource|variable|tion)s?$/i;
const CONTENT = /(value|content|data|text|body|string|default|secret|password|token|arg|command)s?$/i;

/** An item's short, readable fields, as `field=value`. */
function fieldsOf(value: Value | undefined, prefix = "", depth = 1): string[] {
  const block = isList(value) && value.length === 1 ? value[0] : value;
  if (!isMap(block)) return [];
  return entriesOf(block).flatMap(([key, child]) => {
    if (CONTENT.test(key) || !/^[\w-]+$/.test(key)) return [];
    const text = plainTexts(child);
    if (text === undefined) return depth < DEEPEST_FIELD ? fieldsOf(child, `${prefix}${key}.`, depth + 1) : [];
    return text.length > MAX_NAME_LENGTH || /[\n"[\]]/.test(text) ? [] : [`${prefix}${key}=${text}`];
  });
}

/** Only what both sides say is used: a label is true of both, and never shows what one side masks. */
function agreed({ forms }: Item, read: (form: Value) => string | undefined): string | undefined {
  const [first, ...others] = forms.map(read);
  return others.every((other) => other === first) ? first : undefined;
}

/** The fewest fields that none of the rivals has all of. */
function tellApart(item: Item, rivals: Item[], fields: (item: Item) => Set<string>[]): string[] | undefined {
  const [first = [], ...others] = fields(item);
  const isTelling = (field: string): number => Number(TELLING.test(field.slice(0, field.indexOf("="))));
  const own = [...first].filter((field) => others.every((other) => other.has(field)));
  const chosen: string[] = [];
  for (let left = rivals; left.length > 0; ) {
    const [best] = own
      .map((field) => ({ field, sharing: left.filter((rival) => fields(rival).some((form) => form.has(field))) }))
      .sort((a, b) => a.sharing.length - b.sharing.length || isTelling(b.field) - isTelling(a.field));
    if (!best || best.sharing.length === left.length || chosen.length === MOST_FIELDS) return undefined;
    chosen.push(best.field);
    left = best.sharing;
  }
  return chosen;
}

/** Gives the label of an item that changed, by its positions. */
export function labelItems(
  before: readonly Value[],
  after: readonly Value[],
  { steady, shuffled, edited, removed, added, identity }: ListMatch,
): (from: Position, to: Position) => string {
  const itemAt = (from: Position, to: Position): Item => ({
    from,
    to,
    forms: [before[from ?? -1], after[to ?? -1]].filter((form) => form !== undefined),
  });
  const items = [
    ...[...steady, ...shuffled, ...edited].map(([from, to]) => itemAt(from, to)),
    ...removed.map(([from]) => itemAt(from, undefined)),
    ...added.map((to) => itemAt(undefined, to)),
  ];
  const isBlock = before.length <= 1 && after.length <= 1;
  const known = new Map<Item, Set<string>[]>();
  const fields = (item: Item): Set<string>[] => {
    const found = known.get(item) ?? item.forms.map((form) => new Set(isMap(form) ? fieldsOf(form) : []));
    known.set(item, found);
    return found;
  };

  function nameOf(item: Item): string | undefined {
    // A name that is a secret on one side must not be read off the other.
    const names = isBlock ? [] : item.forms.map((form) => identity?.(form));
    const name = names.includes(undefined) ? undefined : names.at(-1);
    const ports = agreed(item, portsOf);
    // A rule's name or description need not say what it opens, nor be true.
    if (name && name.length - name.indexOf("=") <= MAX_NAME_LENGTH + 1) return ports ? `${ports}, ${name}` : name;
    if (isBlock || !item.forms.every(isMap) || items.length > MOST_DESCRIBED) return ports;
    const rivals = items.filter(
      (other) => other !== item && (ports === undefined || other.forms.some((form) => portsOf(form) === ports)),
    );
    return [ports ?? [], tellApart(item, rivals, fields) ?? []].flat().join(", ") || undefined;
  }

  const changed = items.filter(({ forms: [first, second] }) => !identical(first, second));
  const labels = new Map<string, string>();
  for (const [name, namesakes] of groupBy(changed, (item) => nameOf(item) ?? "")) {
    const takenBy = new Map(namesakes.map((item) => [item.to, item]));
    for (const { from, to, forms } of namesakes) {
      // A plain value that gives way to another at its position needs no telling apart: each row shows all of it.
      const successor = to === undefined ? takenBy.get(from) : undefined;
      const clashes = successor && (successor.from !== undefined || typeof forms[0] === "object");
      const position = clashes ? `was ${from}` : `${to ?? from}`;
      labels.set(`${from} ${to}`, name === "" ? position : namesakes.length > 1 ? `${position}: ${name}` : name);
    }
  }
  return (from, to) => labels.get(`${from} ${to}`) ?? `${to ?? from}`;
}
