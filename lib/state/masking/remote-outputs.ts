/** Outputs read through `terraform_remote_state` are stored masked, and filled in from their producer when shown. */

import { sql } from "drizzle-orm";
import { inBatches } from "@/lib/core/lists/in-batches";
import { revealRemoteOutputs } from "@/lib/core/secrets/remote-outputs";
import type { Output } from "@/lib/core/terraform/model";
import { entriesOf, isMap, isSecret, type Value, valueAt } from "@/lib/core/terraform/value";
import { columnsOf } from "@/lib/platform/db/bulk";
import { among, storable } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { query, read } from "@/lib/platform/db/reads";
import { secretsAmong } from "./knowledge";
import { publishedOutputs } from "./tables";

export const REMOTE_STATE = "terraform_remote_state";

const LONGEST_NAME = 500;

export async function publishOutputs(db: Queryable, outputs: readonly (Output & { appId: string })[]): Promise<void> {
  const rows = new Map<string, { digest: string; appId: string; name: string; harmless: string | null }>();
  for (const { appId, name, digest, value, sensitive } of outputs) {
    const key = appId + digest + storable(name);
    if (name.length > LONGEST_NAME || (rows.has(key) && !sensitive)) continue;
    rows.set(key, { digest, appId, name: storable(name), harmless: sensitive ? null : JSON.stringify({ value }) });
  }
  for (const batch of inBatches([...rows.values()], 1000)) {
    // Once sensitive, always sensitive.
    await db.execute(sql`
      insert into published_outputs (digest, app_id, name, harmless_value)
      select * from ${columnsOf(batch, ["digest", "appId", "name", "harmless"])}
      on conflict (digest, app_id, name) do update set harmless_value = excluded.harmless_value
        where published_outputs.harmless_value is not null
          and published_outputs.harmless_value is distinct from excluded.harmless_value`);
  }
}

/** Takes a remote state's attributes. An output is harmless if apps publish it under that name, none as sensitive. */
export async function withHarmlessOutputs(db: Queryable, attributes: Value): Promise<Value> {
  const outputs = valueAt(attributes, ["outputs"]);
  const waiting = (isMap(outputs) ? entriesOf(outputs) : []).flatMap(([name, value]) =>
    isSecret(value) && value.reason === "remote" ? [{ name, digest: value.digest }] : [],
  );
  if (waiting.length === 0) return attributes;
  const digests = waiting.map(({ digest }) => digest);
  const [published, secrets] = await Promise.all([
    read(db, query.select().from(publishedOutputs).where(among(publishedOutputs.digest, digests))),
    secretsAmong(db, digests),
  ]);
  const harmless = new Map<string, Value>();
  const secret = new Set(secrets);
  for (const { name, digest } of waiting) {
    for (const { harmlessValue } of published.filter((row) => row.digest === digest && row.name === name)) {
      if (harmlessValue && !isSecret(harmlessValue.value)) harmless.set(digest, harmlessValue.value);
      else secret.add(digest);
    }
  }
  for (const digest of secret) harmless.delete(digest);
  return revealRemoteOutputs(attributes, harmless);
}
