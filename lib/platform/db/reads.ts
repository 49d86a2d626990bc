/**
 * Reads that start together travel together. Those begun before the thread next waits, as in a `Promise.all`, go to the
 * database as one statement, so they cost one round trip and see one moment. Rows come back as JSON, so a read cannot
 * select `bytea`, and a table that is left-joined gives nulls in its fields and not null in its place.
 */

import {
  Column,
  fillPlaceholders,
  getTableColumns,
  is,
  type Placeholder,
  type Query,
  type SQL,
  sql,
  Table,
} from "drizzle-orm";
import { PgDialect, QueryBuilder } from "drizzle-orm/pg-core";
import { isUrgent } from "@/lib/platform/process/urgency";
import type { Queryable } from "./database";
import { executeKept } from "./prepared";

/** Builds a select that belongs to no connection. */
export const query = new QueryBuilder();

interface Select<Row> {
  getSQL(): SQL;
  _: { selectedFields: object; result: Row[] };
}

type Cells = Record<string, unknown>;

interface Shape {
  columns: string;
  decode(cells: Cells): unknown;
}

interface Waiting {
  select: Query;
  shape: Shape;
  resolve(rows: Cells[]): void;
  reject(error: unknown): void;
}

const dialect = new PgDialect();
/** An urgent read has connections of its own, so it joins no other kind. */
const lanes = { urgent: new WeakMap<Queryable, Waiting[]>(), usual: new WeakMap<Queryable, Waiting[]>() };

/** Names the columns by position, since two tables of a join may each have an `id`. */
function shapeOf(selected: object): Shape {
  const names: string[] = [];
  function decoderOf(field: object): Shape["decode"] {
    if (is(field, Table)) {
      const decode = decoderOf(getTableColumns(field));
      // Every table has a key, so a row of nulls is an outer join that found nothing.
      return (cells) => {
        const row = decode(cells) as Cells;
        return Object.values(row).some((value) => value !== null) ? row : null;
      };
    }
    if (!("getSQL" in field)) {
      const members = Object.entries(field).map(([key, member]) => [key, decoderOf(member)] as const);
      return (cells) => {
        const row: Cells = {};
        for (const [key, decode] of members) row[key] = decode(cells);
        return row;
      };
    }
    const name = `c${names.length}`;
    names.push(name);
    const decoder = is(field, Column) ? field : (field as { decoder?: Pick<Column, "mapFromDriverValue"> }).decoder;
    return (cells) => (cells[name] === null || !decoder ? cells[name] : decoder.mapFromDriverValue(cells[name]));
  }
  const decode = decoderOf(selected);
  return { columns: names.join(), decode };
}

function renumbered(text: string, offset: number): string {
  return offset === 0 ? text : text.replace(/\$(\d+)/g, (_, number) => `$${Number(number) + offset}`);
}

async function send(db: Queryable, reads: Waiting[]): Promise<void> {
  const params: unknown[] = [];
  const parts = reads.map(({ select, shape }, index) => {
    const text = renumbered(select.sql, params.length);
    params.push(...select.params);
    // An aggregate straight over a sorted subquery keeps its order.
    return `(select json_agg(found) from (${text}) as found (${shape.columns})) as r${index}`;
  });
  const rows = await executeKept<Record<string, Cells[] | null>>(db, { sql: `select ${parts.join(", ")}`, params });
  for (const [index, { resolve }] of reads.entries()) resolve(rows[0]?.[`r${index}`] ?? []);
}

async function inNextStatement<Row>(db: Queryable, select: Query, shape: Shape): Promise<Row[]> {
  const waiting = isUrgent() ? lanes.urgent : lanes.usual;
  const reads = waiting.get(db) ?? [];
  if (reads.length === 0) {
    waiting.set(db, reads);
    process.nextTick(() => {
      waiting.delete(db);
      send(db, reads).catch((error: unknown) => {
        for (const { reject } of reads) reject(error);
      });
    });
  }
  const rows = await new Promise<Cells[]>((resolve, reject) => reads.push({ select, shape, resolve, reject }));
  return rows.map(shape.decode) as Row[];
}

export function read<Row>(db: Queryable, select: Select<Row>): Promise<Row[]> {
  return inNextStatement(db, dialect.sqlToQuery(select.getSQL()), shapeOf(select._.selectedFields));
}

/** `rest` ends the select, where its conditions differ from call to call. */
export type PreparedRead<Name extends string, Row> = (
  db: Queryable,
  values?: Record<Name, unknown>,
  rest?: SQL,
) => Promise<Row[]>;

/** A `read` whose text is built once, since building it costs more than sending it. `build` names its values. */
export function prepareRead<Row, const Name extends string = never>(
  names: Name[],
  build: (values: Record<Name, Placeholder>) => Select<Row>,
): PreparedRead<Name, Row> {
  let built: { select: Query; shape: Shape } | undefined;
  function buildOnce(): NonNullable<typeof built> {
    const select = build(Object.fromEntries(names.map((name) => [name, sql.placeholder(name)])) as never);
    return { select: dialect.sqlToQuery(select.getSQL()), shape: shapeOf(select._.selectedFields) };
  }
  return (db, values, rest) => {
    built ??= buildOnce();
    const params = fillPlaceholders(built.select.params, values ?? {});
    const end = rest ? dialect.sqlToQuery(rest) : { sql: "", params: [] };
    const text = `${built.select.sql} ${renumbered(end.sql, params.length)}`;
    return inNextStatement(db, { sql: text, params: [...params, ...end.params] }, built.shape);
  };
}
