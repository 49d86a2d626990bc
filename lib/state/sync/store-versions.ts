import { sql } from "drizzle-orm";
import { asBuffer } from "@/lib/core/terraform/bytes";
import type { Output } from "@/lib/core/terraform/model";
import { columnsOf } from "@/lib/platform/db/bulk";
import { among } from "@/lib/platform/db/columns";
import type { Transaction } from "@/lib/platform/db/database";
import { apps } from "@/lib/state/apps/tables";
import { publishOutputs } from "@/lib/state/masking/remote-outputs";
import type { Download } from "./fetch-version";
import type { IndexedFile } from "./tasks";

export type ReadVersion = Download & IndexedFile;

export const newestReadable = sql`(select id from versions where app_id = apps.id and status = 'indexed' order by gone, position desc limit 1)`;

async function storeHeaders(tx: Transaction, read: ReadVersion[]): Promise<void> {
  const rows = read.map(({ version, writer, fields, contents }) => ({
    ...version,
    // A version that was read once keeps its content, even if its passphrase has since been taken away.
    ...(contents || version.status !== "indexed" ? fields : {}),
    gone: fields.gone ?? false,
    writer: writer && JSON.stringify(writer),
  }));
  await tx.execute(sql`
    update versions set status = given.status, problem = given.problem, problem_code = given.code,
      serial = given.serial::numeric, lineage = given.lineage, terraform_version = given.tool,
      format = given.format, encrypted = given.encrypted::boolean,
      resources = given.resources::int, content_digest = given.digest, writer = coalesce(given.writer, versions.writer),
      gone = versions.gone or given.gone::boolean, reread = false
    from ${columnsOf(rows, ["id", "status", "problem", "problemCode", "serial", "lineage", "terraformVersion", "format", "encrypted", "resources", "contentDigest", "writer", "gone"])}
      as given (id, status, problem, code, serial, lineage, tool, format, encrypted, resources, digest, writer, gone)
    where versions.id = given.id and (versions.status = 'pending' or versions.reread)`);
}

async function storeContents(tx: Transaction, rules: string, read: ReadVersion[]): Promise<void> {
  const rows = read.flatMap(({ version, contents }) =>
    contents
      ? [
          {
            id: version.id,
            manifest: asBuffer(contents.manifest).toString("hex"),
            outputs: JSON.stringify(contents.outputs),
            checks: JSON.stringify(contents.checks),
          },
        ]
      : [],
  );
  // Under the same rules the stored form stays, as for instances: it may hold masks that only other files taught.
  // Checks always stay, since the masks in their messages do not say where they came from.
  const stored = await tx.execute<{ id: string; outputs: string }>(sql`
    insert into version_contents as old (version_id, rules, manifest, outputs, checks)
    select id, ${rules}, decode(manifest, 'hex'), outputs, checks
    from ${columnsOf(rows, ["id", "manifest", "outputs", "checks"])} as given (id, manifest, outputs, checks)
    on conflict (version_id) do update set manifest = excluded.manifest, rules = excluded.rules,
      outputs = case when old.rules = excluded.rules then old.outputs else excluded.outputs end
    returning version_id as id, outputs`);
  const appOf = new Map(read.map(({ app, version }) => [version.id, app.id]));
  const outputs = stored.rows.flatMap((row) =>
    (JSON.parse(row.outputs) as Output[]).map((output) => ({ ...output, appId: appOf.get(row.id) ?? "" })),
  );
  await publishOutputs(tx, outputs, read.some(({ version }) => version.reread) ? "replace" : "keep");
}

export async function storeVersions(tx: Transaction, rules: string, read: ReadVersion[]): Promise<void> {
  await storeHeaders(tx, read);
  await storeContents(tx, rules, read);
  const reread = among(
    apps.id,
    read.flatMap(({ app, version }) => (version.reread ? [app.id] : [])),
  );
  await tx
    .update(apps)
    .set({ stateId: newestReadable, updatedAt: sql`now()`, scrubsWanted: sql`${apps.scrubsWanted} + (${reread})::int` })
    .where(
      among(
        apps.id,
        read.map(({ app }) => app.id),
      ),
    );
}
