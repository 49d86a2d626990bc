/**
 * `show -json` leaves out locals, functions and the text around a reference, so two plans that run different commands
 * can render alike. The plan file holds the configuration's source, which tells them apart.
 */
import { createHash } from "node:crypto";

export const SOURCE_MEMBER = /^tfconfig\/m-/;

/** Without blank lines, whole-line comments and alignment. From a heredoc on, any of those may be data, so all stay. */
function withoutLayout(source: string): string {
  const heredoc = source.includes("<<") ? source.indexOf("<<") : source.length;
  const lines = source
    .slice(0, heredoc)
    .split("\n")
    .map((line) => line.trim().replace(/^([\w-]+)\s*=\s*/, "$1="))
    .filter((line) => line !== "" && (!/^(#|\/\/)/.test(line) || line.includes("*/")));
  return lines.join("\n") + source.slice(heredoc);
}

export function sourceDigest(members: Record<string, Uint8Array>): string {
  const files = Object.entries(members)
    .filter(([name]) => SOURCE_MEMBER.test(name))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, bytes]) => [name, withoutLayout(Buffer.from(bytes).toString())]);
  return createHash("sha256").update(JSON.stringify(files)).digest("hex");
}
