import { type Document, isAlias, isMap, isScalar, isSeq, parseAllDocuments, visit } from "yaml";
import { MAX_EMBEDDED_DEPTH } from "@/lib/core/terraform/limits";
import { mapOf, type Value } from "@/lib/core/terraform/value";

const MAX_LENGTH = 500_000;
const OPENING = /^(?:---|- |[\w"'][^\s:]{0,200}:(?:\s|$))/;
/** Helm and Kubernetes read these as booleans unless they are quoted. */
const OLD_BOOLEAN = /^(y|n|yes|no|on|off)$/i;

export interface Yaml {
  documents: Value[];
  /**
   * For each document, what can matter but is not in its structure: comments such as `#cloud-config`, the quotes around
   * `"yes"`, and the indentation of bare text over several lines, which is how YAML reads a block of Python.
   */
  asides: string[];
}

export function looksLikeYaml(text: string): boolean {
  if (text.length > MAX_LENGTH || text.startsWith("#!") || !text.includes("\n")) return false;
  return OPENING.test(text.split("\n").find((line) => !/^\s*(#|$)/.test(line)) ?? "");
}

/** Undefined for anything that the structure would not show faithfully: tags, anchors, repeated keys. */
export function parseYaml(text: string): Yaml | undefined {
  try {
    const parsed = parseAllDocuments(text, { logLevel: "silent", uniqueKeys: false, prettyErrors: false });
    if (parsed.some((document) => document.errors.length + document.warnings.length > 0)) return undefined;
    if (!parsed.some(({ contents }) => isMap(contents) || isSeq(contents))) return undefined;
    return {
      documents: parsed.map(({ contents }) => toValue(contents, 0)),
      asides: parsed.map((document) => asidesOf(document, text)),
    };
  } catch {
    return undefined;
  }
}

function asidesOf(document: Document, text: string): string {
  const asides: (string | null | undefined)[] = [document.commentBefore, document.comment];
  visit(document, {
    Node(_key, node) {
      asides.push(node.commentBefore, node.comment);
      if (isScalar(node) && node.type !== "PLAIN" && OLD_BOOLEAN.test(node.source ?? "")) asides.push(node.source);
      const bare =
        isScalar(node) && node.type === "PLAIN" && node.range ? text.slice(node.range[0], node.range[1]) : "";
      if (bare.includes("\n")) asides.push(bare.replaceAll("\r\n", "\n"));
    },
  });
  return asides.filter(Boolean).join("\n");
}

function toValue(node: unknown, depth: number): Value {
  if (depth > MAX_EMBEDDED_DEPTH) throw new Error("Too deep");
  if (node === null) return null;
  if (isAlias(node) || !(isMap(node) || isSeq(node) || isScalar(node)) || node.tag || node.anchor) {
    throw new Error("Not plain YAML");
  }
  if (isSeq(node)) return node.items.map((item) => toValue(item, depth + 1));
  if (isMap(node)) {
    const entries = node.items.map(({ key, value }) => [keyOf(key), toValue(value, depth + 1)] as const);
    if (new Map(entries).size < entries.length) throw new Error("Repeated key");
    return mapOf(entries);
  }
  const { value, source = "" } = node;
  if (typeof value !== "number" || String(value) === source) return value as Value;
  // Version 1.10 is not 1.1, and mode 0644 is not 644.
  return /^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/.test(source) ? { $: "number", digits: source } : source;
}

function keyOf(key: unknown): string {
  if (!isScalar(key) || key.tag || key.anchor) throw new Error("Not a plain key");
  return typeof key.value === "string" ? key.value : (key.source ?? "");
}
