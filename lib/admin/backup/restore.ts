import { drizzle } from "drizzle-orm/node-postgres";
import pg from "pg";
import { RESTORE } from "@/lib/access/audit/checkpoint";
import { recordAudit } from "@/lib/access/audit/record";
import { sealUnsignedHead } from "@/lib/access/audit/unsigned-head";
import { applyMigrations, lockSchema, type Migration } from "@/lib/platform/db/migrate";
import type { Context } from "@/lib/platform/runtime/context";
import { loadKeys, unwrapKeys } from "@/lib/platform/runtime/keys";
import { constraintsAfterRows, listTables, type Table, useExactText } from "./catalogue";
import { type Frame, fromNewerRelease, type Header, linesOf, readFrames, readHeader } from "./format";

const quote = pg.escapeIdentifier;

export interface Secrets {
  current: string;
  previous: string | undefined;
}

export interface OpenBackup {
  header: Header;
  frames: AsyncIterable<Frame>;
  migrations: Migration[];
  secrets: Secrets;
}

/** Checks all that can be checked without a database. */
export async function openBackup(
  input: AsyncIterable<Uint8Array>,
  migrations: Migration[],
  { current, previous }: Partial<Secrets>,
): Promise<OpenBackup> {
  const lines = linesOf(input);
  const header = await readHeader(lines);
  if (header.migrations.some((applied) => !migrations.some(({ name }) => name === applied))) throw fromNewerRelease();
  const hashKey = (unwrapKeys(header.hashKey, current) ?? unwrapKeys(header.hashKey, previous))?.hashKey;
  if (!current || !hashKey) {
    throw new Error(
      "Set STATEHOUSE_SECRET to the secret of the installation that made this backup. An embedded one keeps it in the file `secret` of its data folder.",
    );
  }
  return { header, frames: readFrames(lines, header, hashKey), migrations, secrets: { current, previous } };
}

async function load(client: pg.ClientBase, tables: Table[], frame: Frame): Promise<number> {
  if ("sequences" in frame) {
    for (const { name, value } of frame.sequences) {
      await client.query("select setval(to_regclass($1), $2)", [quote(name), value]);
    }
    return 0;
  }
  const known = tables.find(({ name }) => name === frame.table)?.columns;
  const casts = frame.columns.map((column) => {
    const type = known?.find(({ name }) => name === column)?.type;
    if (type) return `${quote(column)}::${type}`;
    throw new Error(
      `The backup holds ${frame.table}.${column}, which is not part of Statehouse. Remove it from the original database and back up again.`,
    );
  });
  const names = frame.columns.map(quote).join(", ");
  const arrays = frame.columns.map((_, index) => `$${index + 1}::text[]`).join(", ");
  await client.query(
    `insert into ${quote(frame.table)} (${names}) overriding system value
     select ${casts.join(", ")} from unnest(${arrays}) as given (${names})`,
    frame.columns.map((_, index) => frame.rows.map((row) => row[index])),
  );
  return frame.rows.length;
}

async function fill(client: pg.ClientBase, { header, frames, migrations }: OpenBackup): Promise<number> {
  await lockSchema(client);
  if ((await listTables(client)).length > 0) {
    throw new Error(
      "This database is not empty, and a restore never overwrites. Point DATABASE_URL at a new database, or STATEHOUSE_DATA_DIR at a new folder, and restore before the first start.",
    );
  }
  // The rows fit the schema they were saved from. Later migrations then treat them as in any upgrade.
  await applyMigrations(
    client,
    migrations.filter(({ name }) => header.migrations.includes(name)),
  );
  await useExactText(client);
  const tables = await listTables(client);
  const constraints = await constraintsAfterRows(client);
  for (const { drop } of constraints) await client.query(drop);
  // A migration may start a table off with a row, which the backup holds too.
  for (const { name } of tables) {
    const seeded = name !== "migrations" && (await client.query(`select from ${quote(name)} limit 1`)).rowCount;
    if (seeded) await client.query(`delete from ${quote(name)}`);
  }
  let rows = 0;
  for await (const frame of frames) rows += await load(client, tables, frame);
  for (const { add } of constraints) await client.query(add);
  await applyMigrations(client, migrations);
  for (const { name } of await listTables(client)) await client.query(`analyze ${quote(name)}`);
  return rows;
}

/** Into an empty database, in one transaction with its schema: a failure leaves it empty. Gives the number of rows. */
export async function restoreBackup(
  pool: pg.Pool,
  backup: OpenBackup,
  who: Pick<Context, "actor" | "origin">,
): Promise<number> {
  const client = await pool.connect();
  try {
    return await drizzle(client).transaction(async (tx) => {
      const rows = await fill(client, backup);
      const { current, previous } = backup.secrets;
      const keys = await sealUnsignedHead(tx, await loadKeys(tx, current, previous), current);
      const { createdAt, release } = backup.header;
      await recordAudit(
        tx,
        { ...who, runtime: keys },
        {
          action: RESTORE,
          phrase: "restored {subject}",
          subject: { label: `the backup of ${createdAt}` },
          details: { release, rows },
        },
      );
      return rows;
    });
  } finally {
    client.release(true);
  }
}
