/**
 * The errors in what Terraform, OpenTofu and Terragrunt print. They are not masked yet. The quoted source and the
 * values under it are left out, since a literal there may be a secret that nothing marks.
 */
import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import type { ApplyError } from "./model";

/** The tools wrap at 78 columns when they write to a pipe, less the box that they draw. */
const WRAPPED_AT = { least: 75, most: 78 };
const HEADING = /^(Error|Warning): (.*)$/;
/** In each of its log formats. With one of the team's own, its repeat of the tool's errors is still told apart. */
const TERRAGRUNT_LINE =
  /^(?:\d\d:\d\d:\d\d\.\d{3} |time=\S+ level=|\{"time":"[^"]+", ?"level":"|(?=[A-Z]{4}\[\d+\] ))([A-Za-z]+)(?:\[\d+\]|",)? *(.*)$|^\* Failed to execute "/;
const WITH = /^ {2}with (.+),$/;
const ON = /^ {2}on (.+?) line (\d{1,9})(?:, in (.+))?:$/;
const BLOCK = /^(resource|data) "([^"]+)" "([^"]+)"/;

const diagnosticLine = z.object({
  diagnostic: z.object({
    severity: z.literal("error"),
    summary: z.string(),
    detail: z.string().optional(),
    address: z.string().optional(),
    range: z.object({ filename: z.string(), start: z.object({ line: z.int() }) }).nullish(),
    snippet: z.object({ context: z.string().nullish() }).nullish(),
  }),
});

export function jsonIn(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

function blockAddress(context: string | null | undefined): string | undefined {
  const [, kind, type, name] = BLOCK.exec(context ?? "") ?? [];
  return kind && `${kind === "data" ? "data." : ""}${type}.${name}`;
}

/** From a line of `-json`. */
export function errorInJson(line: unknown): ApplyError | undefined {
  const found = diagnosticLine.safeParse(line).data?.diagnostic;
  if (!found) return undefined;
  const { summary, detail, address, range, snippet } = found;
  return {
    summary: stripVTControlCharacters(summary),
    detail: stripVTControlCharacters(detail ?? "").trim() || undefined,
    address: address || blockAddress(snippet?.context),
    file: range?.filename,
    line: range?.start.line || undefined,
  };
}

/** Joins the lines that were broken only for their width, so that a name stands beside its value again. */
function unwrapped(lines: string[]): string {
  const broken = (line: string, next: string): boolean => {
    const word = /^\S+/.exec(next)?.[0];
    if (!word || !/^\S/.test(line) || (line.length > WRAPPED_AT.most && line.includes(" "))) return false;
    return line.length + 1 + word.length > WRAPPED_AT.least;
  };
  return lines.map((line, at) => line + (broken(line, lines[at + 1] ?? "") ? " " : "\n")).join("");
}

function errorOf([heading = "", ...lines]: string[]): ApplyError {
  // A provider's summary may have empty lines in it, so it runs up to the place, if there is one.
  const placed = lines.findIndex((line, at) => !lines[at - 1] && (WITH.test(line) || ON.test(line)));
  const summaryEnd = placed >= 0 ? placed : [...lines, ""].indexOf("");
  const placeEnd = placed >= 0 ? [...lines, ""].indexOf("", placed) : summaryEnd;
  const place = lines.slice(summaryEnd, placeEnd);
  const [, file, line, context] = place.map((text) => ON.exec(text)).find(Boolean) ?? [];
  return {
    summary: [heading, ...lines.slice(0, summaryEnd)].join("\n").trim(),
    detail: unwrapped(lines.slice(placeEnd)).trim() || undefined,
    address: WITH.exec(place[0] ?? "")?.[1] ?? blockAddress(context),
    file,
    line: Number(line) || undefined,
  };
}

/** With colour, each is in a box. */
function boxedIn(lines: string[]): string[][] {
  const boxes: string[][] = [];
  for (const line of lines) {
    if (line === "╷") boxes.push([]);
    else if (line.startsWith("│")) boxes.at(-1)?.push(line.slice(2));
  }
  return boxes;
}

/** Without colour, each runs up to the next. */
function unboxedIn(lines: string[]): string[][] {
  const blocks: string[][] = [];
  for (const [at, line] of lines.entries()) {
    if ((HEADING.test(line) && !lines[at - 1]) || TERRAGRUNT_LINE.test(line)) blocks.push([]);
    blocks.at(-1)?.push(line);
  }
  return blocks;
}

function errorsAmong(blocks: string[][]): ApplyError[] {
  return blocks.flatMap(([first = "", ...rest]) => {
    const [, severity, heading = ""] = HEADING.exec(first) ?? [];
    return severity === "Error" ? errorOf([heading, ...rest]) : [];
  });
}

function linesOf(stderr: string): string[] {
  return stripVTControlCharacters(stderr)
    .split("\n")
    .map((line) => line.trimEnd());
}

export function errorsInText(stderr: string): ApplyError[] {
  const lines = linesOf(stderr);
  const firstBoxed = lines.findIndex((line) => line.startsWith("│ Error: "));
  const firstBare = lines.findIndex((line, at) => line.startsWith("Error: ") && !lines[at - 1] && !lines[at + 1]);
  // A box inside an error that has none is a provisioner's output.
  const boxed = firstBoxed >= 0 && (firstBare < 0 || firstBoxed < firstBare);
  return errorsAmong(boxed ? boxedIn(lines) : unboxedIn(lines));
}

/** For a failure that is not the tool's, as of a hook after it. */
export function terragruntErrorIn(stderr: string): ApplyError[] {
  const lines = linesOf(stderr);
  const start = lines.findIndex((line) => /^erro/i.test(TERRAGRUNT_LINE.exec(line)?.[1] ?? ""));
  if (start < 0) return [];
  const [first = "", ...rest] = lines.slice(start);
  const end = rest.findIndex((line) => TERRAGRUNT_LINE.exec(line)?.[1]);
  const detail = rest
    .slice(0, end < 0 ? undefined : end)
    .join("\n")
    .trim();
  return [{ summary: `Terragrunt: ${TERRAGRUNT_LINE.exec(first)?.[2]}`, detail: detail || undefined }];
}
