/** The diff screen's URL, and the questions it asks its source. */
import type { Path } from "@/lib/core/terraform/value";
import { type Section, sections } from "./model";

export const ROOT_MODULE = "root";

export interface Filter {
  q: string;
  /** Actions, separated by commas. */
  action: string;
  module: string;
  type: string;
}

export const noFilter: Filter = { q: "", action: "", module: "", type: "" };

export interface Target {
  /** Left out, every section is tried in order. */
  section?: Section;
  key: string;
  path?: Path;
}

type Params = Pick<URLSearchParams, "get">;

export function readFilter(params: Params): Filter {
  const read = (name: string): string => params.get(name)?.trim() ?? "";
  return { q: read("q"), action: read("action"), module: read("module"), type: read("type") };
}

export function readPath(text: string | null): Path | undefined {
  try {
    const path: unknown = JSON.parse(text ?? "");
    const isStep = (step: unknown): boolean => typeof step === "string" || typeof step === "number";
    return Array.isArray(path) && path.every(isStep) ? path : undefined;
  } catch {
    return undefined;
  }
}

export function readSection(text: string | null): Section | undefined {
  return sections.find((section) => section === text);
}

export function readTarget(params: Params): Target | undefined {
  const key = params.get("resource");
  return key ? { key, section: readSection(params.get("section")), path: readPath(params.get("path")) } : undefined;
}

export function targetParams(target: Target | undefined): Record<string, string | undefined> {
  return {
    resource: target?.key,
    path: target?.path?.length ? JSON.stringify(target.path) : undefined,
    section: target?.section === "changes" ? undefined : target?.section,
  };
}

function toQuery(fields: Record<string, string | number | undefined>): string {
  const present = Object.entries(fields).filter(([, value]) => value !== undefined && value !== "");
  return new URLSearchParams(present.map(([name, value]) => [name, String(value)])).toString();
}

export function filterQuery(filter: Filter): string {
  return toQuery({ ...filter });
}

export type Question =
  | "listing"
  | "entries"
  | "members"
  | "outline"
  | "change"
  | "rows"
  | "lines"
  | "row-values"
  | "object"
  | "unchanged"
  | "why"
  | "pins"
  | "findings"
  | "checks"
  | "variables";

export function ask(question: Question, fields: Record<string, string | number | undefined> = {}, filter = ""): string {
  return [toQuery({ ask: question, ...fields }), filter].filter(Boolean).join("&");
}

export function listingQuery(filter: Filter, target: Target | undefined): string {
  return ask("listing", targetParams(target), filterQuery(filter));
}

/** A link to a change, or to one of its rows. It keeps the query of `base`, except for filters that could hide it. */
export function diffLink(base: string, key: string, path?: Path | null, section?: Section): string {
  const [location = ""] = base.split("#");
  const [pathname, ...query] = location.split("?");
  const params = new URLSearchParams(query.join("?"));
  const changes = { ...noFilter, raw: "", ...targetParams({ key, path: path ?? undefined, section }) };
  for (const [name, value] of Object.entries(changes)) {
    if (value) params.set(name, value);
    else params.delete(name);
  }
  return `${pathname}?${params}`;
}
