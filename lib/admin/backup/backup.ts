import { eq } from "drizzle-orm";
import pg from "pg";
import { type Audited, audited } from "@/lib/access/acts/audited";
import type { Author } from "@/lib/access/audit/record";
import { ESTATE_INDEX_TABLES } from "@/lib/insight/estate/upkeep";
import type { OpenDatabase } from "@/lib/platform/db/open";
import { installation } from "@/lib/platform/db/tables";
import { HASH_KEY } from "@/lib/platform/runtime/keys";
import manifest from "@/package.json" with { type: "json" };
import { listSequences, listTables, type Table, useExactText } from "./catalogue";
import { encode, type Frame } from "./format";

/**
 * These fill again by themselves. The rest of the index is carried: only it has the versions that the bucket has
 * expired, and the secrets learned from them.
 */
const LEFT_OUT: readonly string[] = ["migrations", "leases", "ignored_objects", ...ESTATE_INDEX_TABLES];

const FRAME_BYTES = 16_000_000;
const FRAME_ROWS = 2000;

const quote = pg.escapeIdentifier;

/** One plan can be a hundred megabytes, so the widest row decides how many are fetched at once. */
async function rowsPerFrame(client: pg.ClientBase, { name, columns }: Table): Promise<number> {
  const sizes = columns
    .filter(({ type }) => type === "text" || type === "bytea")
    .map((column) => `coalesce(octet_length(${quote(column.name)}), 0)`);
  const { rows } = await client.query(
    `select max(${["1::bigint", ...sizes].join(" + ")}) as widest from ${quote(name)}`,
  );
  return Math.min(FRAME_ROWS, Math.ceil(FRAME_BYTES / Number(rows[0].widest ?? 1)));
}

async function* framesOf(client: pg.ClientBase): AsyncGenerator<Frame> {
  for (const table of await listTables(client)) {
    if (LEFT_OUT.includes(table.name)) continue;
    const columns = table.columns.map(({ name }) => name);
    const text = `fetch ${await rowsPerFrame(client, table)} from backup`;
    const values = columns.map((name) => `${quote(name)}::text`).join(", ");
    await client.query(`declare backup no scroll cursor for select ${values} from ${quote(table.name)}`);
    for (;;) {
      const { rows } = await client.query<(string | null)[]>({ text, rowMode: "array" });
      if (rows.length === 0) break;
      yield { table: table.name, columns, rows };
    }
    await client.query("close backup");
  }
  yield { sequences: await listSequences(client) };
}

/** All from one snapshot. */
async function* backupLines({ db, pool }: Pick<OpenDatabase, "db" | "pool">, hashKey: Buffer): AsyncGenerator<string> {
  const [wrapped] = await db.select().from(installation).where(eq(installation.name, HASH_KEY));
  const client = await pool.connect();
  try {
    await client.query("begin isolation level repeatable read read only");
    await useExactText(client);
    const migrations = await client.query<{ name: string }>("select name from migrations order by name");
    const header = {
      release: manifest.version,
      createdAt: new Date().toISOString(),
      migrations: migrations.rows.map(({ name }) => name),
      hashKey: wrapped?.value ?? "",
    };
    yield* encode(header, hashKey, framesOf(client));
  } finally {
    // Closing the connection ends the snapshot, wherever the reader stopped.
    client.release(true);
  }
}

/** Gives the lines of a backup. Its own audit entry comes first, so that the backup holds it. */
export function startBackup(
  database: Pick<OpenDatabase, "db" | "pool">,
  who: Author,
): Promise<Audited<AsyncGenerator<string>>> {
  const event = { action: "system.backup", phrase: "started a backup" };
  return database.db.transaction((tx) => audited(tx, who, event, backupLines(database, who.runtime.hashKey)));
}
