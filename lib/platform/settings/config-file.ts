import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { type Document, isPair, isScalar, LineCounter, parseDocument, visit } from "yaml";
import * as z from "zod";
import { teamRuleSchema } from "@/lib/core/findings/team-rules";
import { compactSchemas, SchemaError } from "@/lib/core/providers/compact";
import type { ProviderSchema } from "@/lib/core/providers/model";
import type { MaskingRules } from "@/lib/core/secrets/model";
import { toText } from "@/lib/core/text/decode";
import { IN_PLAIN_WORDS, problemsIn } from "@/lib/core/text/problems";
import { sourceEntry } from "@/lib/platform/storage/settings";

const pathRule = z.strictObject({ resource: z.string().default("*"), path: z.string() });

const configFile = z.strictObject({
  sources: z.array(sourceEntry).default([]),
  masking: z
    .strictObject({
      mask: z.array(pathRule).default([]),
      exempt: z.array(pathRule).default([]),
      schemas: z.array(z.string().min(1)).default([]),
    })
    .prefault({}),
  // A key whose entries are all commented out is null.
  findings: z
    .strictObject({ rules: z.array(teamRuleSchema).nullish() })
    .nullish()
    .transform((findings) => ({ rules: findings?.rules ?? [] })),
});

type Written = z.infer<typeof configFile>;

export type ConfigFile = Omit<Written, "masking"> & { masking: MaskingRules };

function readText(path: string): string {
  try {
    return toText(readFileSync(path));
  } catch (error) {
    const code = (error as NodeJS.ErrnoException).code;
    throw new Error(`STATEHOUSE_CONFIG names ${path}, which cannot be read (${code}). Correct the path or unset it.`);
  }
}

function faultOf(error: unknown): string {
  const advice = "Make it with `terraform providers schema -json`.";
  // A parser's message quotes the text, and the file may be a state that was named by mistake.
  if (error instanceof SyntaxError) return `is not JSON. ${advice}`;
  if (error instanceof SchemaError) return `is not a provider schema: ${error.message}. ${advice}`;
  const { code } = error as NodeJS.ErrnoException;
  if (!code) throw error;
  return `cannot be read (${code}). A path is relative to the config file.`;
}

function readSchemas(configPath: string, name: string): ProviderSchema[] {
  const path = resolve(dirname(configPath), name);
  try {
    return compactSchemas(JSON.parse(toText(readFileSync(path))));
  } catch (error) {
    throw new Error(`${configPath}: masking.schemas names ${path}, which ${faultOf(error)}`);
  }
}

/** With no path, the defaults. Errors give places and never the text, which may hold credentials. */
export function readConfigFile(path: string | undefined): ConfigFile {
  const { masking, ...rest } = path ? readWritten(path) : configFile.parse({});
  const { schemas, ...rules } = masking;
  if (!path || schemas.length === 0) return { ...rest, masking: rules };
  return { ...rest, masking: { ...rules, schemas: schemas.flatMap((name) => readSchemas(path, name)) } };
}

export function readTeamRules(path: string): Written["findings"]["rules"] {
  return readWritten(path).findings.rules;
}

/** In a rule, `15.10` is a version, and must not become 15.1. */
function keepRuleValuesAsWritten(document: Document): void {
  visit(document, {
    Scalar(_, node, ancestors) {
      const { key } = ancestors.findLast(isPair) ?? {};
      if (typeof node.value === "number" && isScalar(key) && (key.value === "becomes" || key.value === "loses"))
        node.value = node.source;
    },
  });
}

function readWritten(path: string): Written {
  const lineCounter = new LineCounter();
  const document = parseDocument(readText(path), { lineCounter });
  visit(document, {
    Alias(_, node) {
      if (node.resolve(document)) return;
      const { line } = lineCounter.linePos(node.range?.[0] ?? 0);
      throw new Error(`${path} is not valid YAML at line ${line}. Put a value that starts with * in quotes.`);
    },
  });
  const [syntaxError] = document.errors;
  if (syntaxError) {
    throw new Error(`${path} is not valid YAML at line ${syntaxError.linePos?.[0].line} (${syntaxError.code}).`);
  }
  keepRuleValuesAsWritten(document);
  const parsed = configFile.safeParse(document.toJS() ?? {}, IN_PLAIN_WORDS);
  if (parsed.success) return parsed.data;
  const problems = problemsIn(parsed.error, "the file");
  throw new Error(`${path}: ${problems.join("; ")}. See docs/reference/configuration.md for the fields.`);
}
