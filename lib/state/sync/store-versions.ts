import { sql } from "drizzle-orm";
import { asBuffer } from "@/lib/core/terraform/bytes";
import type { Output } from "@/lib/core/terraform/model";
import { columnsOf } from "@/lib/platform/db/bulk";
import { among } from "@/lib/platform/db/columns";
import type { Transaction } from "@/lib/platform/db/database";
import { apps, Part } from "@/lib/state/apps/tables";
import { orderScrubs } from "@/lib/state/masking/orders";
import { publishOutputs } from "@/lib/state/masking/remote-outputs";
import type { Download } from "./fetch-version";
import type { IndexedFile } from "./tasks";

export type ReadVersion = Download & IndexedFile;

/** One that the bucket still has goes before any that is gone. */
export const newestReadable = sql`coalesce(
  (select id from versions where app_id = apps.id and status = 'indexed' and not gone order by position desc limit 1),
  (select id from versions where app_id = apps.id and status = 'indexed' order by position desc limit 1))`;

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
      gone = versions.gone or given.gone::boolean, reread = false,
      settled = versions.settled and versions.status = given.status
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
  // The masks in a check's message do not say where they came from, so any of the first release's may be a copy.
  const stays = sql`(uncovers_copy(old.rules, old.outputs, excluded.outputs)
    or (old.rules not like '%.%' and old.checks like '%(sensitive)%'))`;
  const stored = await tx.execute<{ id: string; outputs: string }>(sql`
    insert into version_contents as old (version_id, rules, manifest, outputs, checks)
    select id, ${rules}, decode(manifest, 'hex'), outputs, checks
    from ${columnsOf(rows, ["id", "manifest", "outputs", "checks"])} as given (id, manifest, outputs, checks)
    on conflict (version_id) do update set manifest = excluded.manifest,
      rules = case when ${stays} then old.rules else excluded.rules end,
      outputs = case when ${stays} then old.outputs else excluded.outputs end,
      checks = case when ${stays} then old.checks else excluded.checks end
    returning version_id as id, outputs`);
  const appOf = new Map(read.map(({ app, version }) => [version.id, app.id]));
  const outputs = stored.rows.flatMap((row) =>
    (JSON.parse(row.outputs) as Output[]).map((output) => ({ ...output, appId: appOf.get(row.id) ?? "" })),
  );
  await publishOutputs(tx, outputs);
}

export async function storeVersions(tx: Transaction, rules: string, read: ReadVersion[]): Promise<void> {
  await storeHeaders(tx, read);
  await storeContents(tx, rules, read);
  // Its scrub reaches what is derived from the app, and versions whose files are gone.
  await orderScrubs(tx, new Map(read.flatMap(({ app, version }) => (version.reread ? [[app.id, Part.versions]] : []))));
  await tx
    .update(apps)
    .set({ stateId: newestReadable, updatedAt: sql`now()` })
    .where(
      among(
        apps.id,
        read.map(({ app }) => app.id),
      ),
    );
}
