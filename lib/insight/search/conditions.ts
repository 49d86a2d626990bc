/** A query as SQL over `apps` and a table of instances named `found`. Terms only narrow: `matchInstance` decides. */

import { type AnyColumn, and, eq, or, type SQL, sql } from "drizzle-orm";
import { storable } from "@/lib/platform/db/columns";
import type { Context } from "@/lib/platform/runtime/context";
import { labelOfApp, plainLabelOfApp } from "@/lib/state/apps/namesakes";
import { visibleApps } from "@/lib/state/apps/service";
import { apps } from "@/lib/state/apps/tables";
import type { FilterName, Query, Term, Trait } from "./query";

const INSTANCE_KEYS = String.raw`\[(-?[0-9]+|"([^"\\]|\\.)*")\]`;

const MODULE_PATH = sql`regexp_replace(found.module, ${INSTANCE_KEYS}, '', 'g')`;

/** What `name:=value` compares, as the inventory counts it. */
const EXACTLY: Partial<Record<FilterName, SQL>> = {
  type: sql`found.type`,
  module: MODULE_PATH,
  provider: sql`found.provider`,
  app: labelOfApp,
  workspace: sql`${apps.workspace}`,
};

const TAG_NAME = /^(?:tags|tags_all|labels)\.([a-z][\w-]*)$/;

function likeLiteral(text: string): string {
  return storable(text).replace(/[\\%_]/g, "\\$&");
}

export function containing(text: string): string {
  return `%${likeLiteral(text)}%`;
}

/** For a box that filters as one types: the app's id, or any part of its key or shown name. */
export function appMentions(text: string): SQL | undefined {
  return or(eq(apps.id, storable(text)), matches(apps.key, containing(text)), matches(labelOfApp, containing(text)));
}

function wildcard(text: string): string {
  return likeLiteral(text).replaceAll("*", "%");
}

function matches(column: AnyColumn | SQL, pattern: string): SQL {
  return sql`${column} ilike ${pattern}`;
}

function hasTrait(context: Context, trait: Trait): SQL {
  if (trait === "tainted") return sql`found.tainted`;
  if (trait === "deposed") return sql`found.deposed <> ''`;
  if (trait !== "shared") return sql`found.mode = ${trait}`;
  return sql`exists (
    select from estate_resources own join estate_resources other on other.object = own.object and other.app_id <> own.app_id
      join apps on apps.id = other.app_id
    where own.app_id = found.app_id and own.id = found.id and ${visibleApps(context)})`;
}

function inModule(value: string): SQL {
  const path = value.startsWith("module.") ? value : `module.${value}`;
  const module = value.includes("[") ? sql`found.module` : MODULE_PATH;
  return matches(sql`'.' || ${module} || '.'`, `%.${wildcard(path)}.%`);
}

function filterCondition(context: Context, name: FilterName, value: string): SQL | undefined {
  if (EXACTLY[name] && value.startsWith("=")) return sql`${EXACTLY[name]} = ${storable(value.slice(1))}`;
  const pattern = wildcard(value);
  switch (name) {
    case "app":
      return or(
        eq(apps.id, storable(value)),
        ...[apps.name, apps.key, labelOfApp, plainLabelOfApp].map((way) => matches(way, pattern)),
      );
    case "workspace":
      return matches(apps.workspace, pattern);
    case "type":
      return matches(sql`found.type`, pattern);
    case "module":
      return inModule(value);
    case "provider":
      return matches(sql`'/' || found.provider`, `%/${pattern}`);
    case "is":
      return hasTrait(context, value as Trait);
  }
}

export function filterConditions(context: Context, { filters }: Query, names: readonly FilterName[]): SQL {
  const groups = names.map((name) =>
    (name === "is" ? and : or)(...(filters.get(name) ?? []).map((value) => filterCondition(context, name, value))),
  );
  return and(...groups) ?? sql`true`;
}

/** Texts that any match holds among its values and the names of its tags. */
function neededValues({ text, attribute }: Term): string[] {
  if (!attribute) return [text];
  const tag = TAG_NAME.exec(attribute.path)?.[1] ?? "";
  return [...attribute.value.split("*"), tag].filter(Boolean);
}

/** Pieces that any match holds in its JSON. Only plain ASCII reads the same there, and in any locale's ILIKE. */
function neededInBody(term: Term): string[] {
  const name = term.attribute?.path.split(/[.[\]]/).findLast((step) => /\D/.test(step)) ?? "";
  return [...neededValues(term), name].flatMap((text) => text.match(/[ !#-[\]-~]+/g) ?? []);
}

export function bodyConditions({ terms }: Query, body: SQL): SQL {
  const pieces = [...new Set(terms.flatMap(neededInBody))].sort((a, b) => b.length - a.length).slice(0, 4);
  return and(...pieces.map((piece) => sql`lower(${body} collate "C") like ${containing(piece)}`)) ?? sql`true`;
}

export function textConditions(query: Query): SQL {
  const byValue = query.terms.flatMap(neededValues).map((text) => sql`found.text like ${containing(text)}`);
  // The search text has no attribute names, so a filter on a name alone has to look at the body.
  const terms = query.terms.filter((term) => neededValues(term).length === 0);
  const body = sql`(select body from instances where app_id = found.app_id and id = found.id)`;
  return and(...byValue, bodyConditions({ ...query, terms }, body)) ?? sql`true`;
}
