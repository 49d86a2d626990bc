import { count, eq, sql } from "drizzle-orm";
import * as z from "zod";
import { authorize } from "@/lib/access/acts/authorize";
import { among } from "@/lib/platform/db/columns";
import type { Context } from "@/lib/platform/runtime/context";
import { apps, versions } from "@/lib/state/apps/tables";
import { needsReading } from "@/lib/state/sync/index-versions";
import { sourceStatusSchema } from "@/lib/state/sync/json";
import { sources } from "@/lib/state/sync/tables";
import manifest from "@/package.json" with { type: "json" };

export const systemSchema = z.object({
  version: z.string(),
  database: z.object({ kind: z.enum(["embedded", "postgres"]), version: z.string() }),
  sources: z.array(sourceStatusSchema.extend({ writable: z.boolean() })),
  index: z.object({
    apps: z.int(),
    versions: z.int(),
    gone: z.int().describe("Versions that the bucket no longer has"),
    toRead: z.int().describe("Versions waiting to be read from the bucket"),
  }),
});

export type SystemStatus = z.infer<typeof systemSchema>;

export async function getSystemStatus(context: Context): Promise<SystemStatus> {
  await authorize(context, { permission: "admin", action: "system.view", attempt: "see the system's settings" });
  const { db, settings, sources: configured } = context.runtime;
  const inSources = among(
    apps.sourceId,
    configured.map(({ id }) => id),
  );
  const server = await db.execute<{ version: string }>(
    sql`select split_part(current_setting('server_version'), ' ', 1) as version`,
  );
  const rows = await db.select().from(sources);
  const [totals = { versions: 0, gone: 0, toRead: 0 }] = await db
    .select({
      versions: count(sql`nullif(${versions.status}, 'deleted')`),
      gone: count(sql`nullif(${versions.gone} and ${versions.status} <> 'deleted', false)`),
      toRead: count(sql`nullif(${needsReading}, false)`),
    })
    .from(versions)
    .innerJoin(apps, eq(apps.id, versions.appId))
    .where(inSources);
  return {
    version: manifest.version,
    database: { kind: settings.databaseUrl ? "postgres" : "embedded", version: server.rows[0]?.version ?? "" },
    sources: configured.map(({ id, settings }) => {
      const row = rows.find((row) => row.id === id);
      return {
        id,
        writable: settings.writable,
        versioning: row?.versioning ?? "unknown",
        listedAt: row?.listedAt?.toISOString() ?? null,
        problem: row?.problem ?? null,
        warning: row?.warning ?? null,
      };
    }),
    index: { apps: await db.$count(apps, inSources), ...totals },
  };
}
