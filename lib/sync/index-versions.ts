/** Reads versions into the index. Doing it twice, or in two replicas at once, does no harm. */
import { and, desc, eq, or, type SQL, sql } from "drizzle-orm";
import { type App, apps } from "@/lib/apps/tables";
import type { Queryable, Transaction } from "@/lib/db/database";
import { maskAndStore } from "@/lib/masking/knowledge";
import { publishOutputs } from "@/lib/masking/remote-outputs";
import { adoptedRules, rulesId } from "@/lib/masking/rules";
import { isServiceError } from "@/lib/runtime/errors";
import { type Runtime, sourceOf } from "@/lib/runtime/runtime";
import type { Source } from "@/lib/runtime/sources";
import { MAX_FILE_BYTES } from "@/lib/terraform/limits";
import { looksLikeState } from "@/lib/terraform/sniff";
import { storeInstances } from "@/lib/versions/store";
import { type Version, versionContents, versions, type Writer } from "@/lib/versions/tables";
import type { RunTask } from "@/lib/workers/pool";
import { downloadVersion, downloadWriter } from "./download";
import { withinMemory } from "./memory-budget";
import type { IndexedFile } from "./tasks";

const BATCH_VERSIONS = 24;
const BATCH_BYTES = 8_000_000;
/** Above this, an object's start must look like state before the rest is fetched. */
const SNIFF_ABOVE_BYTES = 4_000_000;

export const needsReading = or(eq(versions.status, "pending"), eq(versions.reread, true));

/** The newest versions that still need reading, as many as make one batch. */
export async function nextBatch(db: Queryable, app: App): Promise<Version[]> {
  const waiting = await db
    .select()
    .from(versions)
    .where(and(eq(versions.appId, app.id), needsReading))
    .orderBy(desc(versions.position))
    .limit(BATCH_VERSIONS);
  let bytes = 0;
  return waiting.filter((version, index) => {
    bytes += version.size;
    return index === 0 || bytes <= BATCH_BYTES;
  });
}

interface Download {
  version: Version;
  writer: Writer | null;
  /** Or what to record instead. */
  content: Uint8Array | Partial<Version>;
}

function unreadable(version: Version, problem: string): Partial<Version> {
  return version.status === "indexed" ? {} : { status: "unreadable", problem };
}

async function contentOf(source: Source, app: App, version: Version): Promise<Download["content"]> {
  const megabytes = Math.round(version.size / 2 ** 20);
  if (version.size > MAX_FILE_BYTES)
    return unreadable(version, `It is ${megabytes} MB, and the limit is ${MAX_FILE_BYTES / 2 ** 20} MB.`);
  if (version.size > SNIFF_ABOVE_BYTES) {
    const start = await downloadVersion(source, app, version, 65_536);
    if (start && !looksLikeState(start.bytes))
      return unreadable(version, `These ${megabytes} MB do not begin like a Terraform state.`);
  }
  const object = await downloadVersion(source, app, version);
  return (
    object?.bytes ?? {
      ...unreadable(version, "The bucket no longer had this version when Statehouse came to read it."),
      gone: true,
    }
  );
}

async function nearestManifest(db: Queryable, near: Version): Promise<Uint8Array> {
  const nearest = db
    .select({ id: versions.id })
    .from(versions)
    .where(
      and(
        eq(versions.appId, near.appId),
        eq(versions.status, "indexed"),
        eq(versions.reread, false),
        eq(versions.gone, false),
      ),
    )
    .orderBy(sql`abs(${versions.position} - ${near.position})`)
    .limit(1);
  const [row] = await db
    .select({ manifest: versionContents.manifest })
    .from(versionContents)
    .where(eq(versionContents.versionId, nearest));
  return new Uint8Array(row?.manifest ?? []);
}

export const newestReadable = sql`(select id from versions where app_id = apps.id and status = 'indexed' order by gone, position desc limit 1)`;

async function storeFiles(tx: Transaction, app: App, rules: string, read: (Download & IndexedFile)[]): Promise<void> {
  // A version that was read once keeps its content, even if its passphrase has since been taken away.
  const rows = read.map(({ version, writer, fields, contents }) => ({
    ...version,
    ...(contents || version.status !== "indexed" ? fields : {}),
    writer: writer ?? version.writer,
  }));
  const readColumns = [
    "status",
    "problem",
    "serial",
    "lineage",
    "terraformVersion",
    "format",
    "encrypted",
    "resources",
    "contentDigest",
    "writer",
  ] as const;
  const set = Object.fromEntries(
    readColumns.map((column) => [column, sql`excluded.${sql.identifier(versions[column].name)}`]),
  );
  await tx
    .insert(versions)
    .values(rows)
    .onConflictDoUpdate({
      target: versions.id,
      set: { ...set, reread: false, gone: sql`${versions.gone} or excluded.gone` },
      setWhere: needsReading,
    });
  const contents = read.flatMap(({ version, contents }) =>
    contents ? [{ ...contents, rules, versionId: version.id, manifest: Buffer.from(contents.manifest) }] : [],
  );
  const rereading = read.some(({ version }) => version.reread);
  if (contents.length > 0) {
    // Under the same rules the stored form stays, as for instances: it may hold masks that only other files taught.
    const underNewRules = (column: string): SQL =>
      sql.raw(
        `case when version_contents.rules = excluded.rules then version_contents.${column} else excluded.${column} end`,
      );
    const stored = await tx
      .insert(versionContents)
      .values(contents)
      .onConflictDoUpdate({
        target: versionContents.versionId,
        set: {
          manifest: sql`excluded.manifest`,
          rules,
          outputs: underNewRules("outputs"),
          checks: underNewRules("checks"),
        },
        setWhere: sql`${rereading}`,
      })
      .returning({ outputs: versionContents.outputs });
    await publishOutputs(
      tx,
      app.id,
      stored.flatMap(({ outputs }) => outputs),
      rereading ? "replace" : "keep",
    );
  }
  await tx
    .update(apps)
    .set({
      stateId: newestReadable,
      updatedAt: sql`now()`,
      ...(rereading && { scrubsWanted: sql`${apps.scrubsWanted} + 1` }),
    })
    .where(eq(apps.id, app.id));
}

async function readAndStore(runtime: Runtime, app: App, downloads: Download[], run: RunTask): Promise<void> {
  const [first] = downloads;
  if (!first) return;
  const files = downloads.flatMap(({ content }) => (content instanceof Uint8Array ? [content] : []));
  const stored = await nearestManifest(runtime.db, first.version);
  const { passphrase } = sourceOf(runtime, app).settings;
  const previousRules = downloads.some(({ version }) => version.reread)
    ? (await adoptedRules(runtime.db))?.previous
    : undefined;
  try {
    await maskAndStore(
      runtime,
      app.id,
      (knowledge) => run("indexFiles", { files, stored, passphrase, knowledge, previousRules }),
      async (tx, result) => {
        await storeInstances(tx, app.id, rulesId(runtime), result.rows);
        const indexed = result.files.values();
        const read = downloads.map((download) => ({
          ...download,
          ...(download.content instanceof Uint8Array
            ? (indexed.next().value as IndexedFile)
            : { fields: download.content }),
        }));
        await storeFiles(tx, app, rulesId(runtime), read);
      },
    );
  } catch (error) {
    if (!isServiceError(error) || files.length === 0) throw error;
    // A worker failed or ran out of memory. One at a time shows which file did it.
    const retries =
      downloads.length > 1 ? downloads : [{ ...first, content: unreadable(first.version, error.message) }];
    for (const download of retries) await readAndStore(runtime, app, [download], run);
  }
}

/** A storage fault leaves that version pending, and is thrown once the others are stored. */
export function indexVersions(runtime: Runtime, app: App, batch: Version[], run: RunTask): Promise<void> {
  const source = sourceOf(runtime, app);
  const bytes = batch.reduce((sum, version) => sum + version.size, 0);
  return withinMemory(runtime, bytes, async () => {
    const outcomes = await Promise.allSettled(
      batch.map(async (version): Promise<Download> => {
        const [content, writer] = await Promise.all([
          contentOf(source, app, version),
          downloadWriter(source, app, version),
        ]);
        return { version, content, writer };
      }),
    );
    await readAndStore(
      runtime,
      app,
      outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : [])),
      run,
    );
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  });
}
