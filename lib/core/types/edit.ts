/** Only the fields to change, with what they held when the editor read them. */
export type Edit<T> = Partial<T> & { expected?: Partial<T> };

/** A list is taken as a set. A browser's text box gives every line end as `\n`. */
function comparable(value: unknown): unknown {
  if (Array.isArray(value)) return [...new Set(value.map((item) => JSON.stringify(item)))].sort();
  return typeof value === "string" ? value.replace(/\r\n?/g, "\n") : value;
}

/** The fields that `given` has, and that hold something else in `other`. */
export function differingFields<T extends object>(given: Partial<T>, other: Partial<T>): (keyof T & string)[] {
  const text = (value: unknown): string => JSON.stringify(comparable(value));
  const fields = Object.keys(given) as (keyof T & string)[];
  return fields.filter((field) => given[field] !== undefined && text(given[field]) !== text(other[field]));
}

function pick<T>(values: T, fields: (keyof T)[]): Partial<T> {
  return Object.fromEntries(fields.map((field) => [field, values[field]])) as Partial<T>;
}

/** `loaded` is what the form opened with. `seen` differs from it once the editor has been shown someone else's change. */
export function editOf<T extends object>(loaded: T, typed: Partial<T>, seen: T = loaded): Edit<T> {
  const changed = differingFields(typed, loaded);
  return { ...pick(typed, changed), expected: pick(seen, changed) };
}

/** Where someone else has changed a field meanwhile, and not to what this edit asks for. */
export function conflictingFields<T extends object>(current: T, { expected = {}, ...changes }: Edit<T>): string[] {
  const unwanted = differingFields(changes as Partial<T>, current);
  return differingFields<T>(expected, current).filter((field) => !(field in changes) || unwanted.includes(field));
}

export const EDIT_CONFLICT = "edit-conflict";
