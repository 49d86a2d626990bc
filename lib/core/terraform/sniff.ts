import { constants, gunzipSync } from "node:zlib";
import { toText } from "@/lib/core/text/decode";
import { asBuffer, isGzip, withoutWrapperLines } from "./bytes";
import { closingQuote } from "./exact-json";

/** The top-level keys of a JSON object that may be cut short, each with the start of its value. */
function topLevelFields(text: string): Map<string, string> {
  const fields = new Map<string, string>();
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === "{" || character === "[") depth++;
    else if (character === "}" || character === "]") depth--;
    else if (character === '"') {
      const end = closingQuote(text, at);
      if (end < 0) break;
      const value = depth === 1 ? /^\s*:\s*(.*)/s.exec(text.slice(end + 1, end + 80))?.[1] : undefined;
      if (value !== undefined) fields.set(text.slice(at + 1, end), value);
      at = end;
    }
  }
  return fields;
}

function inflateStart(bytes: Buffer): Buffer {
  try {
    return gunzipSync(bytes.subarray(0, 4096), { finishFlush: constants.Z_SYNC_FLUSH });
  } catch {
    return Buffer.alloc(0);
  }
}

/** Whether an object is a state, judged from its first 4 KB. */
export function looksLikeState(firstBytes: Uint8Array): boolean {
  const bytes = asBuffer(firstBytes);
  const text = withoutWrapperLines(toText((isGzip(bytes) ? inflateStart(bytes) : bytes).subarray(0, 65_536)));
  if (!text.startsWith("{")) return false;
  const fields = topLevelFields(text);
  const hasAny = (...names: string[]): boolean => names.some((name) => fields.has(name));
  if (hasAny("format_version")) {
    if (hasAny("planned_values", "resource_changes", "variables", "configuration", "prior_state")) return false;
    return hasAny("values") || (fields.size === 1 && text.endsWith("}"));
  }
  if (hasAny("encrypted_data", "encryption_version")) return hasAny("serial", "lineage");
  if (hasAny("serial") && hasAny("lineage") && hasAny("meta")) return true;
  const version = Number.parseInt(fields.get("version") ?? "", 10);
  if (version <= 3) {
    if (hasAny("backend")) return /"resources"\s*:\s*\{\s*"/.test(text);
    return hasAny("modules") && hasAny("serial", "lineage", "terraform_version");
  }
  if (version > 3)
    return hasAny("terraform_version", "lineage") || (hasAny("resources") && hasAny("serial", "outputs"));
  // A tool that sorts keys puts `version` last.
  return hasAny("lineage") && hasAny("outputs", "resources", "modules") && !hasAny("backend");
}
