import { createHash } from "node:crypto";
import { eq, sql } from "drizzle-orm";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { storeEstate, testDatabase } from "@/e2e/harness/installation";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { type AuditEvent, recordAudit } from "@/lib/access/audit/record";
import { verifyChain } from "@/lib/access/audit/verify";
import { actorOfToken } from "@/lib/access/auth/token-actor";
import { createToken } from "@/lib/access/auth/tokens";
import type { Context } from "@/lib/platform/runtime/context";
import { versionReviews } from "@/lib/review/attribution/tables";
import { listPlans } from "@/lib/review/plans/list";
import { listRollbacks } from "@/lib/writes/rollback/service";
import { actorChoices, appChoices, findChoices } from "./choices";
import { auditFile, reportFile } from "./export";
import { type AuditFilter, auditFilter } from "./filter";
import { changeReport, exportChanges } from "./report";
import { sentenceOf } from "./sentence";
import { exportAudit, listAudit, verifyAudit, whoInLog } from "./service";

let world: TestRuntime;
let operator: Context;
/** Does whatever adds to the log, so that the operator's entries stay as they are. */
let auditor: Context;
let limited: Context;

const record = (context: Context, events: AuditEvent | AuditEvent[]) =>
  context.runtime.db.transaction((tx) => recordAudit(tx, context, events));
const list = async (context: Context, filter: AuditFilter = {}) =>
  (await listAudit(context, { ...filter, limit: 5000 })).items;

beforeAll(async () => {
  world = await startRuntime();
  await storeEstate(world.store, ["network", "info"]);
  await world.sync();
  operator = await world.person("operator");
  auditor = await world.person("operator", "auditor");
  const person = await world.person("viewer", "limited");
  limited = { ...person, actor: { ...person.actor, role: null, grants: [{ pattern: "net*", role: "viewer" }] } };
  const app = await world.app("info.tfstate");
  await record(operator, [
    { action: "plan.comment", phrase: "commented on {subject} for {app}", app, subject: { label: "=cmd() {app}" } },
    { action: "plan.approve", phrase: "tried", app, outcome: "refused" },
  ]);
  await record(limited, { action: "session.sign-in", phrase: "signed in" });
  // More than two batches of the export and of the check.
  await record(
    world.admin,
    Array.from({ length: 2100 }, (_, n) => ({
      action: "bulk.add",
      phrase: "added",
      details: { n, text: "é\0\ud800" },
    })),
  );
});
afterAll(() => world.close());

describe("the log", () => {
  test("filters by person, app, kind, action, outcome and time", async () => {
    const actions = async (filter: AuditFilter) => (await list(world.admin, filter)).map(({ action }) => action);
    const both = ["plan.approve", "plan.comment"];
    expect(await actions({ actor: operator.actor.id })).toEqual(both);
    expect(await actions({ actor: "operator@example.com", outcome: "refused" })).toEqual(["plan.approve"]);
    expect(await actions({ app: "info.tfstate", kind: "plan" })).toEqual(both);
    expect(await actions({ app: "network.tfstate", kind: "plan" })).toEqual([]);
    expect(await actions({ about: operator.actor.id })).toEqual(["user.create"]);
    const [comment] = await list(world.admin, { action: "plan.comment" });
    expect(sentenceOf(comment!)).toBe("operator@example.com commented on =cmd() {app} for info");
    const at = comment!.at.toISOString();
    expect(await actions({ kind: "plan", from: at, to: at })).toEqual(both);
    expect(await actions({ kind: "plan", from: at.slice(0, 10), to: at.slice(0, 10) })).toEqual(both);
    expect(await actions({ to: "2001-01-01" })).toEqual([]);
    await expect(actions({ from: at, to: "2001-01-01" })).rejects.toThrow("ends before it begins");
    expect(await actions({ from: "9999-12-31", to: "9999-12-31" })).toEqual([]);
    for (const from of ["soon", "0000-01-01", "2026-02-30"])
      expect(auditFilter.safeParse({ from }).success).toBe(false);
  });

  test("an unknown or hidden app, person or token is a 404 in every filter, never an empty answer", async () => {
    const asked = [
      ...["app", "actor", "about"].map((name) => () => list(auditor, { [name]: "nothing" })),
      () => list(limited, { app: "info.tfstate" }),
      () => list(limited, { actor: "operator@example.com" }),
      () => exportAudit(auditor, { app: "nothing" }, "csv"),
      () => changeReport(auditor, { app: "nothing", limit: 1 }),
      () => exportChanges(auditor, { app: "nothing" }),
      () => listPlans(auditor, { app: "nothing" }),
      () => listRollbacks(auditor, { app: "nothing" }),
    ];
    for (const ask of asked) await expect(ask(), String(ask)).rejects.toMatchObject({ status: 404 });
    await world.person("viewer", "idle");
    expect(await list(auditor, { actor: "idle@example.com" })).toEqual([]);
  });

  test("a mistyped kind or action is a 404 that offers the right ones, and one that has not happened is not", async () => {
    await expect(list(auditor, { kind: "plans" })).rejects.toMatchObject({ status: 404 });
    await expect(list(auditor, { action: "plan.approved" })).rejects.toThrow("plan.approve,");
    await expect(exportAudit(auditor, { action: "reveal" }, "csv")).rejects.toThrow("no such action as reveal");
    expect(await list(auditor, { kind: "rollback" })).toEqual([]);
    expect(await list(auditor, { action: "rollback.confirm" })).toEqual([]);
  });

  test.each([
    ["operator@example.com", "operator@example.com (token)"],
    ["Auditor", "Auditor (token)"],
    ["admin-token", "admin-token (token)"],
    ["deploys", "deploys"],
  ])("a token named %s acts as %s", async (name, shown) => {
    const { token } = await createToken(world.admin, { name, scopes: ["view"] });
    const actor = (await actorOfToken(world.runtime, token))!;
    await record({ ...world.admin, actor }, { action: "named.act", phrase: "acted" });
    expect(sentenceOf((await list(auditor, { actor: actor.id }))[0]!)).toBe(`${shown} acted`);
    expect((await whoInLog(auditor, actor.id)).label).toBe(`${name} (token)`);
    expect(await list(auditor, { actor: "operator@example.com", kind: "named" })).toEqual([]);
  });

  test("a page of it costs a few statements, whatever its filters", async () => {
    const quiet = await startRuntime({}, { jobs: false });
    onTestFinished(() => quiet.close());
    const app = { id: "former", key: "former.tfstate", name: "former" };
    await record(
      quiet.admin,
      Array.from({ length: 30 }, (_, n) => ({
        action: "plan.approve",
        phrase: "approved",
        app: n ? { ...app, id: `app${n}` } : app,
      })),
    );
    await list(quiet.admin);
    const sent = vi.spyOn(quiet.runtime.pool, "query");
    async function countQueries(work) {
      sent.mockClear();
      await work();
      expect(sent).toHaveBeenCalled();
      return sent.mock.calls.length;
    }
    const costOf = (filter: AuditFilter) => countQueries(() => list(quiet.admin, filter));
    expect(await costOf({})).toBeLessThanOrEqual(4);
    expect(
      await costOf({ app: app.id, actor: "admin-token", kind: "approval", period: "this-year" }),
    ).toBeLessThanOrEqual(7);
    expect(await countQueries(() => changeReport(quiet.admin, { limit: 50 }))).toBeLessThanOrEqual(4);
    expect(await findChoices(quiet.admin, { of: "app", q: "" })).toMatchObject({ items: { length: 20 }, more: 10 });
  });

  test("pages hold every entry once, newest first, even when times are equal", async () => {
    const seen: number[] = [];
    let cursor: string | undefined;
    do {
      const page = await listAudit(world.admin, { limit: 700, cursor });
      seen.push(...page.items.map(({ seq }) => seq));
      cursor = page.next ?? undefined;
    } while (cursor);
    expect(seen).toEqual(Array.from({ length: seen[0]! }, (_, n) => seen[0]! - n));
  });

  test("hidden apps and the people in them are absent from entries, choices and exports", async () => {
    const entries = await list(limited);
    expect(new Set(entries.map(({ appKey }) => appKey))).toEqual(new Set(["network.tfstate", null]));
    expect(entries.filter(({ appId }) => !appId).map(({ action }) => action)).toEqual(["session.sign-in"]);
    const [apps, actors] = [await appChoices(limited), await actorChoices(limited)];
    expect([...apps, ...actors].map(({ label }) => label)).toEqual(["network", "limited@example.com", "Statehouse"]);
    expect((await appChoices(operator)).map(({ label }) => label)).toEqual(["info", "network"]);
    await expect(whoInLog(limited, operator.actor.id)).rejects.toMatchObject({ status: 404 });
    await expect(verifyAudit(limited)).rejects.toMatchObject({ status: 403 });
    const exported = await auditFile(await exportAudit(limited, {}, "csv"), "csv").text();
    expect(exported).toContain("network.tfstate");
    expect(exported).not.toMatch(/info\.tfstate|operator@/);
  });

  test("an export is audited first, whole, and enough to recompute the chain", async () => {
    const text = await auditFile(await exportAudit(auditor, {}, "jsonl"), "jsonl").text();
    const lines = text
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(lines[0]).toMatchObject({ action: "audit.export", actor: "auditor@example.com", seq: lines.length });
    const head = lines.toReversed().reduce((previous, e) => {
      const who = [e.actorKind, e.actorId, e.actor, e.ip, e.userAgent];
      const what = [e.action, e.outcome, e.phrase, e.appId, e.app, e.appName, e.subject, e.subjectHref];
      const fields = [previous, e.seq, e.at, ...who, ...what, JSON.stringify(e.details)];
      return createHash("sha256").update(JSON.stringify(fields)).digest("hex");
    }, "");
    expect(head).toBe(lines[0].hash);
    expect(await auditFile(await exportAudit(auditor, { kind: "plan" }, "csv"), "csv").text()).toContain(`"'=cmd()`);
  });
});

describe("the chain", () => {
  /** Checks the log as the database's owner could leave it, then undoes the damage. */
  async function verdictAfter(statement: string, head?: string) {
    let verdict: Awaited<ReturnType<typeof verifyChain>> | undefined;
    const undone = world.runtime.db.transaction(async (tx) => {
      await tx.execute(sql`alter table audit_entries disable trigger audit_append_only`);
      await tx.execute(sql.raw(statement));
      verdict = await verifyChain(tx, world.runtime, { notedHead: head });
      tx.rollback();
    });
    await expect(undone).rejects.toThrow("Rollback");
    return verdict!;
  }

  test.each(["update audit_entries set phrase = ''", "delete from audit_entries", "truncate audit_entries"])(
    "the database refuses `%s`",
    async (statement) => {
      await expect(world.runtime.pool.query(statement)).rejects.toThrow("can only be added to");
    },
  );

  test("a change to any column names the entry", async () => {
    const { rows } = await world.runtime.pool.query(
      "select column_name from information_schema.columns where table_name = 'audit_entries' and data_type = 'text'",
    );
    expect(rows.length).toBeGreaterThan(10);
    const changes = rows.map(({ column_name }) => `${column_name} = 'other'`);
    for (const change of [...changes, "at = at + interval '1 ms'", "at = 'infinity'"]) {
      const verdict = await verdictAfter(`update audit_entries set ${change} where seq in (5, 9)`);
      expect(verdict, change).toMatchObject({ ok: false, entries: 4, problem: { kind: "altered", seq: 5 } });
    }
  });

  test.each([1, 1000, 1001])("removing entry %i names it", async (seq) => {
    const { problem } = await verdictAfter(`delete from audit_entries where seq = ${seq}`);
    expect(problem).toMatchObject({ kind: "missing", seq });
  });

  test("a cut tail shows against a noted head, which stays good as the log grows", async () => {
    const { head, entries } = await verifyAudit(auditor);
    expect(await verifyAudit(auditor, head!)).toMatchObject({ ok: true, entries: entries + 1 });
    const cut = `delete from audit_entries where seq >= ${entries}`;
    expect((await verdictAfter(cut)).ok).toBe(true);
    expect((await verdictAfter(cut, head!)).problem).toMatchObject({ kind: "cut", seq: entries });
  });

  test("it stays whole under concurrent writers, replicas and undone acts", async () => {
    const replica = testDatabase === "postgres" ? await startRuntime(world.env) : undefined;
    const acts = Array.from({ length: 90 }, (_, n) => {
      const context = (n % 2 && replica?.admin) || world.admin;
      return context.runtime.db.transaction(async (tx) => {
        await recordAudit(tx, context, { action: "race.run", phrase: "ran" });
        if (n % 3 === 0) tx.rollback();
      });
    });
    await Promise.allSettled(acts);
    await replica?.close();
    expect(await list(world.admin, { kind: "race" })).toHaveLength(60);
    expect((await verifyChain(world.runtime.db, world.runtime)).ok).toBe(true);
  });
});

describe("the change report", () => {
  test("lists every version once, unreviewed first, with reviews that outlived the index", async () => {
    const { db, pool } = world.runtime;
    const app = await world.app("network.tfstate");
    const stored = (await pool.query("select id from versions")).rows.length;
    await db.delete(versionReviews).where(eq(versionReviews.appId, app.id));
    const plan = { planId: "p", revision: 2, planTitle: "=Add", planAuthor: "ci", approvers: ["reviewer@example.com"] };
    const approved = { ...plan, appId: app.id, outcome: "as-approved" as const };
    await db.insert(versionReviews).values([
      { ...approved, versionId: app.headId!, storedAt: new Date() },
      { ...approved, versionId: "expired", storedAt: new Date(Date.now() - 86_400_000) },
      { ...approved, versionId: "long ago", storedAt: new Date("2001-01-31T23:59:59.999Z") },
    ]);

    const { items, counts, total, next } = await changeReport(limited, { limit: 1000 });
    expect(new Set(items.map((change) => change.app))).toEqual(new Set(["network.tfstate"]));
    expect([counts.unreviewed, counts["as-approved"], items.length, next]).toEqual([total - 2, 2, total, null]);
    expect(items[0]).toMatchObject({ outcome: "unreviewed", planId: null, approvers: [], writerVerified: false });
    expect(items.slice(-2)).toMatchObject([
      { ...plan, versionId: "expired", indexed: false },
      { ...plan, versionId: app.headId, indexed: true },
    ]);
    expect((await changeReport(limited, { from: "2001-01-01", to: "2001-01-31", limit: 9 })).total).toBe(1);

    const first = await changeReport(operator, { limit: 3 });
    const rest = await changeReport(operator, { limit: 1000, cursor: first.next! });
    expect(first.total).toBe(stored + 1);
    expect(new Set([...first.items, ...rest.items].map(({ versionId }) => versionId)).size).toBe(stored + 1);
    await expect(changeReport(operator, { from: "2002-01-01", to: "2001-01-01", limit: 1 })).rejects.toThrow("Swap");
  });

  test("its CSV is audited and holds the whole period, across batches of equal times", async () => {
    const app = await world.app("info.tfstate");
    await world.runtime.pool.query(
      `insert into version_reviews (version_id, app_id, stored_at, outcome, plan_title, approvers, differences)
       select 'v' || n, $1, '2005-05-05T12:00Z', 'differs', '=x', '[]', '[]' from generate_series(1, 2500) n`,
      [app.id],
    );
    const { changes, scope } = await exportChanges(auditor, { from: "2005-05-05", to: "2005-05-05" });
    const rows = (await reportFile(changes, scope).text()).trimEnd().split("\r\n").slice(1);
    expect([rows.length, new Set(rows).size]).toEqual([2500, 2500]);
    expect(rows[0]).toContain(`"'=x"`);
    expect(sentenceOf((await list(auditor, { kind: "audit" }))[0]!)).toContain("began to export the change report");
  });
});
