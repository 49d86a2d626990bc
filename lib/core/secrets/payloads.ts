/** A resource that is called a secret holds one, whichever provider made it and whatever it left unmarked. */
import { entriesOf, isList, isMap, type Path, type Unmasked } from "@/lib/core/terraform/value";
import { type Guide, PathTree, stepTo } from "./guides";

const SECRET_TYPE = /_secrets?(?:_(?:v\d\w{0,8}|version|value|data|item|manifest))*$/;
const PAYLOAD =
  /^(?:(?:string|binary|plain|clear|raw)_?)?(?:data|values?|text|payload|contents?)(?:_(?:json|base64|wo|map))?$/i;
const WRAPPER = /^(?:spec|secret|version)$/;

function payloadsIn(node: Unmasked, path: Path): Path[] {
  if (isList(node)) return node.flatMap((item, at) => payloadsIn(item, [...path, stepTo(at, item)]));
  if (!isMap(node)) return [];
  return entriesOf(node).flatMap(([key, child]): Path[] => {
    if (WRAPPER.test(key)) return payloadsIn(child, [...path, key]);
    // Format 3 has the entries of a map as `data.KEY`.
    const [name = "", ...rest] = key.split(".");
    if (!PAYLOAD.test(name)) return [];
    if (typeof child === "string") return [[...path, name, ...rest]];
    return isMap(child) ? entriesOf(child).map(([entry]) => [...path, key, entry]) : [];
  });
}

export function payloadGuides(type: string, value: Unmasked): Guide[] {
  if (!type.includes("_secret") || !SECRET_TYPE.test(type)) return [];
  const tree = new PathTree();
  for (const path of payloadsIn(value, [])) tree.add(path, "type");
  return [tree];
}
