/** Brings a nested object and one from state format 3 into one form, so that an upgrade is not a change to everything. */
import { entriesOf, isBigNumber, isList, isMap, isSecret, mapOf, type Value } from "@/lib/core/terraform/value";
import { isEmpty } from "./equality";

/** Both as flat maps of strings, without the sizes and empty values that only one of the forms records. */
export function flattenBoth(flat: Value, nested: Value): [flat: Value, nested: Value] {
  if (!isMap(flat) || !isMap(nested)) return [flat, nested];
  const given = entriesOf(flat).filter(([key, value]) => !/\.[#%]$/.test(key) && !isEmpty(value));
  const flattened: [string, Value][] = [];
  const visit = (key: string, value: Value): void => {
    if (isList(value)) for (const [index, item] of value.entries()) visit(`${key}.${index}`, item);
    else if (isMap(value)) for (const [name, child] of entriesOf(value)) visit(`${key}.${name}`, child);
    else if (isSecret(value)) {
      // A masked list or map must stand opposite each of its flat members, or they would stay readable.
      const members = given.filter(([name]) => name.startsWith(`${key}.`)).map(([name]) => name);
      for (const name of members.length > 0 ? members : [key]) flattened.push([name, value]);
    } else if (!isEmpty(value))
      flattened.push([key, isBigNumber(value) ? value.digits : typeof value === "object" ? value : String(value)]);
  };
  for (const [key, value] of entriesOf(nested)) visit(key, value);
  return [mapOf(given), mapOf(flattened)];
}
