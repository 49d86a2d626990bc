/** Raw state stores a dynamically typed attribute as `{value, type}`. Plans do not. */
import type { Field } from "./fields";
import { isBigNumber, isList, isMap, type Unmasked, type UnmaskedMap } from "./value";

const DYNAMIC_RESOURCES = /^(?:terraform_data|terraform_remote_state|kubernetes_manifest|azapi_)/;

function fits(value: Field, type: Field): boolean {
  if (type === "dynamic") return true;
  if (type === "string") return value === null || typeof value === "string";
  if (type === "bool") return value === null || typeof value === "boolean";
  if (type === "number") return value === null || typeof value === "number" || isBigNumber(value);
  if (!isList(type) || type.length < 2) return false;
  const [kind, inner] = type;
  if (value === null) return typeof kind === "string" && /^(?:list|set|map|tuple|object)$/.test(kind);
  if (kind === "list" || kind === "set") return isList(value) && value.every((item) => fits(item, inner));
  if (kind === "map") return isMap(value) && Object.values(value).every((item) => fits(item, inner));
  if (kind === "tuple") return isList(value) && isList(inner) && value.every((item, at) => fits(item, inner[at]));
  return kind === "object" && isMap(value) && isMap(inner) && Object.keys(value).every((k) => fits(value[k], inner[k]));
}

/** Terraform sorts the keys of real objects but writes a wrapper's `value` first, which tells the two apart. */
function isWrapper(node: UnmaskedMap, expected: boolean): boolean {
  if (node.type === undefined || node.value === undefined) return false;
  const keys = Object.keys(node);
  return keys.length === 2 && (expected || keys[0] === "value" || isList(node.type)) && fits(node.value, node.type);
}

function unwrapChildren(node: object, expected: boolean): void {
  const children = node as Record<string, Unmasked>;
  if (Array.isArray(node)) {
    for (let at = 0; at < node.length; at++) {
      if (typeof node[at] === "object" && node[at] !== null) node[at] = unwrap(node[at], false);
    }
    return;
  }
  for (const key in children) {
    const child = children[key];
    if (typeof child === "object" && child !== null) children[key] = unwrap(child, expected);
  }
}

function unwrap(node: Unmasked & object, expected: boolean): Unmasked {
  const map = node as UnmaskedMap;
  if (Array.isArray(node) || !isWrapper(map, expected)) {
    unwrapChildren(node, false);
    return node;
  }
  const value = map.value ?? null;
  const nested = typeof value === "object" && value !== null && JSON.stringify(map.type).includes('"dynamic"');
  if (nested) unwrapChildren(value, false);
  return value;
}

/** Removes the wrappers in place. */
export function unwrapAttributes(attributes: UnmaskedMap, resourceType: string): UnmaskedMap {
  unwrapChildren(attributes, DYNAMIC_RESOURCES.test(resourceType));
  return attributes;
}
