import { readFileSync } from "node:fs";
import { parseDocument } from "yaml";
import * as z from "zod";
import { toText } from "@/lib/core/text/decode";
import { sourceEntry } from "@/lib/platform/storage/settings";

const pathRule = z.strictObject({ resource: z.string().default("*"), path: z.string() });

const configFile = z.strictObject({
  sources: z.array(sourceEntry).default([]),
  masking: z.strictObject({ mask: z.array(pathRule).default([]), exempt: z.array(pathRule).default([]) }).prefault({}),
});

export type ConfigFile = z.infer<typeof configFile>;

function readText(path: string): string {
  try {
    return toText(readFileSync(path));
  } catch (error) {
    const code = (error as NodeJS.ErrnoException).code;
    throw new Error(`STATEHOUSE_CONFIG names ${path}, which cannot be read (${code}). Correct the path or unset it.`);
  }
}

/** With no path, the defaults. Errors give places and never the text, which may hold credentials. */
export function readConfigFile(path: string | undefined): ConfigFile {
  if (!path) return configFile.parse({});
  const document = parseDocument(readText(path));
  const [syntaxError] = document.errors;
  if (syntaxError) {
    throw new Error(`${path} is not valid YAML at line ${syntaxError.linePos?.[0].line} (${syntaxError.code}).`);
  }
  const parsed = configFile.safeParse(document.toJS() ?? {});
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map((issue) => `${issue.path.join(".") || "top level"}: ${issue.message}`);
  throw new Error(`${path}: ${problems.join("; ")}. See docs/configuration.md for the fields.`);
}
