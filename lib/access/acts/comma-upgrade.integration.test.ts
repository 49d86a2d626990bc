import { join } from "node:path";
import pg from "pg";
import { expect, onTestFinished } from "vitest";
import { projectRoot } from "@/e2e/harness/installation";
import { onPostgres } from "@/e2e/harness/on-postgres";
import { createDatabase } from "@/e2e/harness/postgres";
import { matchesApp } from "@/lib/core/permissions/access";
import { migrate, readMigrations } from "@/lib/platform/db/migrate";

const NAMES = ["shop-dev", "network", "a", "a,b"];

onPostgres("once commas separate patterns, no grant widens and no rule loses its app", async () => {
  const pool = new pg.Pool({ connectionString: await createDatabase() });
  onTestFinished(() => pool.end());
  const migrations = readMigrations(join(projectRoot, "lib/platform/db"));
  await migrate(
    pool,
    migrations.filter(({ name }) => name < "0019"),
  );
  for (const name of NAMES)
    await pool.query("insert into apps (id, source_id, key, name, workspace) values ($1, 's', $1, $1, 'default')", [
      name,
    ]);
  for (const row of [
    ["list", "shop-*, network"],
    ["name", "a,*"],
    ["plain", "shop-*"],
  ]) {
    await pool.query("insert into grants values ($1, 'group', 'team', $2, 'operator')", row);
    await pool.query("insert into approval_rules values ($1, $2, 2, 2, true, true, true)", row);
    await pool.query("insert into webhooks values ($1, $1, 'json', '', '', '', '[]', $2)", row);
  }
  await migrate(pool, migrations);

  async function matched(table: string, column = "pattern") {
    const { rows } = await pool.query(`select id, ${column} as pattern from ${table}`);
    const appsOf = (pattern: string) => NAMES.filter((name) => matchesApp(pattern, { name, key: name }));
    return Object.fromEntries(rows.map(({ id, pattern }) => [id, appsOf(pattern)]));
  }
  const asBefore = { list: [], name: ["a,b"], plain: ["shop-dev"] };
  expect(await matched("grants")).toEqual(asBefore);
  const asMeant = { ...asBefore, list: ["shop-dev", "network"] };
  expect(await matched("approval_rules")).toEqual(asMeant);
  expect(await matched("webhooks", "app_pattern")).toEqual(asMeant);
});
