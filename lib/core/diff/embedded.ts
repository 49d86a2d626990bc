/** Opens the documents and encodings inside strings. */
import { type DataUrl, decodeDataUrl, decodeText } from "@/lib/core/terraform/encoded";
import { isCrowded, parseEmbeddedJson } from "@/lib/core/terraform/exact-json";
import {
  isList,
  isMap,
  type PartlySecret,
  SECRET_TOKENS,
  type SecretReason,
  type Value,
} from "@/lib/core/terraform/value";
import { matchItems } from "./lists";
import type { AttributeChange } from "./model";
import { looksLikeYaml, parseYaml, type Yaml } from "./yaml";

export type Text = string | PartlySecret;
export type Layer = NonNullable<AttributeChange["within"]>[number];

export interface Opened {
  layers: Layer[];
  before: Value;
  after: Value;
}

const LAYERS: Record<DataUrl["encoding"], Layer[]> = {
  base64: ["base64"],
  "gzip+base64": ["base64", "gzip"],
  url: ["url"],
};
const BASE64_RUNS = /(?<![A-Za-z\d+/])[A-Za-z\d+/]{80,}={0,2}/g;
const MAX_SCRIPT_LENGTH = 500_000;

export function textOf(text: Text): string {
  return typeof text === "string" ? text : text.text;
}

/** A text that may hold secret tokens, as a value. The tokens carry the digests, so the text can serve as its own. */
export function withTokens(text: string): Text {
  return text.search(SECRET_TOKENS) < 0 ? text : { $: "partial", text, digest: text };
}

/** What both strings hold, if they hold the same kind of thing. */
export function openBoth(before: Text, after: Text): Opened | undefined {
  return (
    decodeBoth(before, after) ??
    decodeDataUrls(textOf(before), textOf(after)) ??
    parseBoth(before, after) ??
    decodeRuns(before, after)
  );
}

function decode(text: Text): { text: string; encoding?: PartlySecret["encoding"] } | undefined {
  if (typeof text === "string") return decodeText(text);
  return text.encoding && text;
}

function decodeBoth(before: Text, after: Text): Opened | undefined {
  const old = decode(before);
  const next = old && decode(after);
  if (!old || !next || old.encoding !== next.encoding) return undefined;
  return { layers: LAYERS[next.encoding ?? "base64"], before: withTokens(old.text), after: withTokens(next.text) };
}

function decodeDataUrls(before: string, after: string): Opened | undefined {
  const old = decodeDataUrl(before);
  const next = old && decodeDataUrl(after);
  if (!old || !next) return undefined;
  // A new media type or encoding is a change too, so it is shown as the first line.
  const sameForm = old.header === next.header && old.encoding === next.encoding;
  const shown = ({ header, encoding, text }: typeof old): Text =>
    withTokens(sameForm ? text : `${header}${encoding === "gzip+base64" ? " (gzip)" : ""}\n${text}`);
  return { layers: LAYERS[next.encoding], before: shown(old), after: shown(next) };
}

/** Opens, where they stand, the files that a script carries as in `echo … | base64 -d`, if they are what changed. */
function decodeRuns(before: Text, after: Text): Opened | undefined {
  const expand = (text: string, other: string): { text: string; runs: number } => {
    const shared = new Set(other.match(BASE64_RUNS));
    let runs = 0;
    const expanded = text.replace(BASE64_RUNS, (run) => {
      const decoded = shared.has(run) ? undefined : decodeText(run);
      if (!decoded) return run;
      runs++;
      return `(${decoded.encoding} of:\n${decoded.text}\n)`;
    });
    return { text: expanded, runs };
  };
  const [oldText, newText] = [textOf(before), textOf(after)];
  // A run that stands opposite a secret must stay in one piece, to be masked with it.
  const secrets = (text: string): number => text.match(SECRET_TOKENS)?.length ?? 0;
  if (Math.max(oldText.length, newText.length) > MAX_SCRIPT_LENGTH || secrets(oldText) !== secrets(newText))
    return undefined;
  const [old, next] = [expand(oldText, newText), expand(newText, oldText)];
  if (old.runs === 0 || old.runs !== next.runs) return undefined;
  return { layers: ["base64"], before: withTokens(old.text), after: withTokens(next.text) };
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
  if (isCrowded(oldText) || isCrowded(newText)) return undefined;
  const before = parseMaskedJson(oldText);
  const after = before && parseMaskedJson(newText);
  return before && after ? { layers: ["json"], before, after } : undefined;
}

function parseYamlPair(oldText: string, newText: string): Opened | undefined {
  if (!looksLikeYaml(oldText) || !looksLikeYaml(newText)) return undefined;
  const old = parseYaml(oldText);
  const next = old && parseYaml(newText);
  if (!old || !next || !sameAsides(old, next)) return undefined;
  if (old.documents.length > 1 || next.documents.length > 1) {
    return { layers: ["yaml"], before: old.documents, after: next.documents };
  }
  return { layers: ["yaml"], before: old.documents[0] ?? null, after: next.documents[0] ?? null };
}

/** A document that comes or goes takes its comments with it, as Helm's `# Source:` lines do. */
function sameAsides(old: Yaml, next: Yaml): boolean {
  const { steady, shuffled, edited } = matchItems(old.documents, next.documents);
  const ofEmpty = ({ documents, asides }: Yaml): string => asides.filter((_, at) => documents[at] === null).join("");
  const kept = [...steady, ...shuffled, ...edited];
  return ofEmpty(old) === ofEmpty(next) && kept.every(([from, to]) => old.asides[from] === next.asides[to]);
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
