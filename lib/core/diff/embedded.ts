/** Opens the documents and encodings inside strings. */
import { decodeText } from "@/lib/core/terraform/encoded";
import { parseEmbeddedJson } from "@/lib/core/terraform/exact-json";
import {
  isList,
  isMap,
  type PartlySecret,
  SECRET_TOKENS,
  type SecretReason,
  type Value,
} from "@/lib/core/terraform/value";
import type { AttributeChange } from "./model";
import { looksLikeYaml, parseYaml } from "./yaml";

export type Text = string | PartlySecret;
export type Layer = NonNullable<AttributeChange["within"]>[number];

export interface Opened {
  layers: Layer[];
  before: Value;
  after: Value;
}

export function textOf(text: Text): string {
  return typeof text === "string" ? text : text.text;
}

/** A text that may hold secret tokens, as a value. The tokens carry the digests, so the text can serve as its own. */
export function withTokens(text: string): Text {
  return text.search(SECRET_TOKENS) < 0 ? text : { $: "partial", text, digest: text };
}

/** What both strings hold, if they hold the same kind of thing. */
export function openBoth(before: Text, after: Text): Opened | undefined {
  return decodeBoth(before, after) ?? parseBoth(before, after);
}

function decode(text: Text): { text: string; encoding?: PartlySecret["encoding"] } | undefined {
  if (typeof text === "string") return decodeText(text);
  return text.encoding && text;
}

function decodeBoth(before: Text, after: Text): Opened | undefined {
  const old = decode(before);
  const next = old && decode(after);
  if (!old || !next || old.encoding !== next.encoding) return undefined;
  const layers: Layer[] = next.encoding === "base64" ? ["base64"] : ["base64", "gzip"];
  return { layers, before: withTokens(old.text), after: withTokens(next.text) };
}

function parseBoth(before: Text, after: Text): Opened | undefined {
  if ([before, after].some((side) => typeof side !== "string" && side.encoding)) return undefined;
  const parsed = parseJsonPair(textOf(before), textOf(after)) ?? parseYamlPair(textOf(before), textOf(after));
  if (!parsed || hasSecretKey(parsed.before) || hasSecretKey(parsed.after)) return undefined;
  return { layers: parsed.layers, before: liftTokens(parsed.before), after: liftTokens(parsed.after) };
}

/** The object or array in a string that is part of a masked value. Never for the text of a file. */
export function parseMaskedJson(maskedText: string): Value | undefined {
  return parseEmbeddedJson(maskedText) as Value | undefined;
}

function parseJsonPair(oldText: string, newText: string): Opened | undefined {
  const before = parseMaskedJson(oldText);
  const after = before && parseMaskedJson(newText);
  return before && after ? { layers: ["json"], before, after } : undefined;
}

function parseYamlPair(oldText: string, newText: string): Opened | undefined {
  if (!looksLikeYaml(oldText) || !looksLikeYaml(newText)) return undefined;
  const old = parseYaml(oldText);
  const next = old && parseYaml(newText);
  if (!old || !next || old.asides !== next.asides) return undefined;
  if (old.documents.length > 1 || next.documents.length > 1) {
    return { layers: ["yaml"], before: old.documents, after: next.documents };
  }
  return { layers: ["yaml"], before: old.documents[0] ?? null, after: next.documents[0] ?? null };
}

/** A token in a key would put its digest into a path, so such a document is compared as text. */
function hasSecretKey(value: Value): boolean {
  if (isList(value)) return value.some(hasSecretKey);
  return (
    isMap(value) && Object.entries(value).some(([key, child]) => key.search(SECRET_TOKENS) >= 0 || hasSecretKey(child))
  );
}

function liftTokens(value: Value): Value {
  if (isList(value)) return value.map(liftTokens);
  if (isMap(value)) return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, liftTokens(child)]));
  if (typeof value !== "string" || !value.includes("⟦")) return value;
  const [token] = value.matchAll(SECRET_TOKENS);
  if (token?.[0] !== value) return withTokens(value);
  return { $: "secret", reason: token[1] as SecretReason, digest: token[2] as string };
}
