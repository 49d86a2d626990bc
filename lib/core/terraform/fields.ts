/** Reading the fields of parsed JSON whose form is not guaranteed. */
import { badFile, type UnreadableError } from "./unreadable";
import { isList, isMap, type Unmasked, type UnmaskedMap } from "./value";

export type Field = Unmasked | undefined;

const NO_FIELDS: UnmaskedMap = Object.freeze({});

export function malformed(what: string): UnreadableError {
  return badFile("malformed", `The file is damaged: ${what}.`);
}

export function mapOr(field: Field): UnmaskedMap {
  return isMap(field) ? field : NO_FIELDS;
}

export function listOr(field: Field): readonly Unmasked[] {
  return isList(field) ? field : [];
}

export function textOf(field: Field): string | undefined {
  return typeof field === "string" ? field : undefined;
}

export function numberOf(field: Field): number | undefined {
  return typeof field === "number" ? field : undefined;
}

export function textsOf(field: Field): string[] {
  return listOr(field).filter((item) => typeof item === "string");
}

/** For parts whose loss would hide a change: absent is empty, but another form is refused. */
export function requireMap(field: Field, name: string): UnmaskedMap {
  if (field === undefined || field === null) return NO_FIELDS;
  if (!isMap(field)) throw malformed(`${name} is not an object`);
  return field;
}

export function requireMaps(field: Field, name: string): readonly UnmaskedMap[] {
  if (field === undefined || field === null) return [];
  if (!isList(field) || !field.every((item) => isMap(item))) throw malformed(`${name} is not a list of objects`);
  return field;
}

export function requireText(field: Field, name: string): string {
  if (typeof field !== "string") throw malformed(`${name} is missing`);
  return field;
}

export function keyOf(field: Field): string | number | undefined {
  if (field === undefined || field === null) return undefined;
  if (typeof field !== "string" && typeof field !== "number") throw malformed("an instance key is of the wrong type");
  return field;
}

export function modeOf(field: Field): "managed" | "data" | "ephemeral" {
  return field === "data" || field === "ephemeral" ? field : "managed";
}
