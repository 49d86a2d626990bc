import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync, zipSync } from "fflate";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { smallState } from "@/e2e/harness/states";
import { tempDir } from "@/e2e/harness/tools";
import { actorOfUser } from "@/lib/access/auth/actors";
import { signInWithIdentity } from "@/lib/access/auth/sso";
import { actorOfToken } from "@/lib/access/auth/token-actor";
import { createToken, listTokens, revokeToken } from "@/lib/access/auth/tokens";
import { trustRepository } from "@/lib/access/ci/trust";
import { listUsers } from "@/lib/admin/people/directory";
import { createGrant, deleteGrant } from "@/lib/admin/people/grants";
import { createGroup, editGroup } from "@/lib/admin/people/groups";
import { createOwnership, editOwnership } from "@/lib/admin/people/owners";
import { createOwnToken, revokeOwnToken } from "@/lib/admin/people/personal-tokens";
import { updateUser } from "@/lib/admin/people/users";
import { verifyFile } from "@/lib/cli/commands/audit-verify-file";
import { can, permissions } from "@/lib/core/permissions/access";
import { loadAccessHistory } from "@/lib/insight/access-history/access";
import { recordAccessSettings } from "@/lib/insight/access-history/settings";
import { findChoices } from "@/lib/insight/audit/choices";
import { auditFile } from "@/lib/insight/audit/export";
import { changeReport } from "@/lib/insight/audit/report";
import { detailsOf } from "@/lib/insight/audit/sentence";
import { exportAudit, listAudit, verifyAudit } from "@/lib/insight/audit/service";
import { saveRule } from "@/lib/review/plans/rules";
import { downloadEvidence } from "./download";

const SECRET = "Zx81-hunter-kept-back";
let world: TestRuntime;
let auditor: TestRuntime["admin"];

const fresh = async (id) => ({ ...world.admin, actor: await actorOfUser(world.runtime, id) });
const holderOf = async ({ token }) => ({ ...world.admin, actor: await actorOfToken(world.runtime, token) });
const allowed = ({ actor }) => Object.keys(permissions).filter((permission) => can(actor, permission));

async function sso(name, groups) {
  const identity = {
    issuer: "https://id.example.com",
    subject: name,
    email: `${name}@example.com`,
    emailVerified: true,
  };
  return (await signInWithIdentity(world.admin, { ...identity, name, groups })).user.id;
}

/** Each as "holder kind access apps", with "ended" if it has. */
async function heldBy(...holders) {
  const spans = (await loadAccessHistory(world.runtime)).filter(({ value }) => holders.includes(value.holder));
  const end = (until) => (until === "unknown" ? "ended at some time" : until && "ended");
  return spans.map(({ value: { kind, access, apps }, from, until }) =>
    [from === "unknown" && "at some time", kind, access, apps, end(until)].filter(Boolean).join(" "),
  );
}

async function download(context, filter = {}) {
  const zip = new Uint8Array(await (await downloadEvidence(context, filter)).arrayBuffer());
  return {
    zip,
    files: Object.fromEntries(
      Object.entries(unzipSync(zip)).map(([name, bytes]) => [name, Buffer.from(bytes).toString()]),
    ),
  };
}

function check(bytes, head?) {
  const path = join(tempDir("evidence"), "file");
  writeFileSync(path, bytes);
  return verifyFile(path, head);
}

beforeAll(async () => {
  world = await startRuntime({
    STATEHOUSE_URL: "http://127.0.0.1:3000",
    // Never contacted: these tests begin from a verified identity.
    STATEHOUSE_OIDC_ISSUER: "http://127.0.0.1:1",
    STATEHOUSE_OIDC_CLIENT_ID: "statehouse",
    STATEHOUSE_OIDC_ROLES: "platform=operator,compliance=auditor",
  });
  await recordAccessSettings(world.runtime);
  for (const name of ["shop-eu", "shop-us", "network", "=1+1"])
    await world.store.put(
      `${name}.tfstate`,
      smallState(1, { a: { attributes: { id: "value-of-id", password: SECRET } } }),
    );
  await world.sync();
  auditor = await fresh(await sso("auditor", ["compliance"]));
});
afterAll(() => world.close());

describe("the audit permission", () => {
  test("comes by name, by group, by provider or as a scope, and allows only reading", async () => {
    const [named, grouped] = [await world.person("viewer", "named"), await world.person("viewer", "grouped")];
    await expect(listUsers(named)).rejects.toMatchObject({ status: 403 });
    await updateUser(world.admin, named.actor.id, { role: null, scopes: ["audit"] });
    await createGroup(world.admin, { name: "auditors", members: [grouped.actor.id] });
    await createGrant(world.admin, { group: "auditors", pattern: "*", role: "viewer", auditor: true });
    for (const who of [auditor, await fresh(named.actor.id), await fresh(grouped.actor.id)])
      expect(allowed(who)).toEqual(["view", "metrics", "audit"]);
    expect(allowed(await holderOf(await createToken(world.admin, { name: "collector", scopes: ["audit"] })))).toEqual([
      "view",
      "audit",
    ]);
    expect((await listTokens(auditor)).map(({ name }) => name)).toContain("collector");
    const narrow = { name: "narrow", scopes: ["audit"], grants: [{ pattern: "shop" }] };
    await expect(createToken(world.admin, narrow)).rejects.toThrow("covers every app");
  });

  test("a former admin's token loses it", async () => {
    const [admin] = [await world.person("admin", "former"), await world.person("admin", "staying")];
    const issued = await createToken(admin, { name: "kept", scopes: ["audit"] });
    await updateUser(world.admin, admin.actor.id, { role: "viewer" });
    expect(allowed(await holderOf(issued))).toEqual(["view"]);
    expect(await heldBy("kept")).toEqual(["token view, audit ended", "role viewer *", "token view"]);
  });
});

describe("who had access", () => {
  test("follows roles, permissions, groups, grants and owning, and pauses while an account is disabled", async () => {
    const { admin } = world;
    const { id } = (await world.person("viewer", "mover")).actor;
    await updateUser(admin, id, { role: "operator", scopes: ["reveal"] });
    const group = await createGroup(admin, { name: "a, b", members: [id] });
    await editGroup(admin, group.id!, { members: [] });
    await deleteGrant(admin, (await createGrant(admin, { userId: id, pattern: "x, y", role: "reviewer" })).id);
    await editOwnership(admin, (await createOwnership(admin, { pattern: "old", people: [id] })).id, { pattern: "new" });
    await updateUser(admin, id, { scopes: [], disabled: true });
    await updateUser(admin, id, { disabled: false });
    expect(await heldBy("mover@example.com")).toEqual([
      ...["account enabled ended", "role viewer * ended", "role operator * ended", "permission reveal ended"],
      ...["group a, b ended", "grant reviewer x, y ended", "owner owner old ended", "owner owner new"],
      ...["account enabled", "role operator *"],
    ]);
  });

  test("follows the provider's groups and what they bring", async () => {
    for (const groups of [["platform", "cn=ops, dc=example"], "too-many-groups", ["platform"]])
      await sso("ops", groups).catch(() => {});
    expect(await heldBy("ops@example.com")).toEqual([
      ...["account enabled", "group *", "group cn=ops, dc=example ended", "group platform ended"],
      ...["role operator * ended", "group platform", "role operator *"],
    ]);
    expect(await heldBy("compliance", "admin-token")).toEqual(["role viewer, auditor *", "token every scope *"]);
    await recordAccessSettings(world.runtime);
    expect((await listAudit(auditor, { action: "system.access", limit: 9 })).items).toHaveLength(1);
  });

  test("ends a token when it is revoked, and tells two of one name apart, as the log does", async () => {
    const [grants, scopes] = [[{ pattern: "shop-*" }], ["view"]];
    const twins = [
      await createToken(world.admin, { name: "ci", scopes, grants }),
      await createToken(world.admin, { name: "ci", scopes }),
    ];
    const own = { name: "laptop", scopes, expiresInDays: 1 };
    twins.push(await createOwnToken(auditor, own, "sso"), await createOwnToken(auditor, own, "sso"));
    for (const twin of twins) await exportAudit(await holderOf(twin), {}, twin.id);
    for (const { id } of twins)
      expect((await listAudit(auditor, { actor: id, limit: 9 })).items.map((entry) => detailsOf(entry).format)).toEqual(
        [id],
      );
    for (const q of ["ci (", "LAPTOP"])
      expect(new Set((await findChoices(auditor, { of: "actor", q })).items.map(({ hint }) => hint)).size).toBe(2);
    await revokeToken(world.admin, twins[0].id);
    await revokeOwnToken(auditor, twins[3].id);
    expect(await heldBy("ci", "laptop")).toEqual([
      ...["token view ended", "grant viewer shop-* ended", "token view", "role viewer *"],
      ...["token view", "token view ended"],
    ]);
  });

  test("says so where the log does not lead to today's tables, and nowhere else", async () => {
    const trust = { service: "github", repositoryId: 1, name: "team/estate", pattern: "*", scopes: ["plan:submit"] };
    await trustRepository(world.admin, trust);
    const spans = await loadAccessHistory(world.runtime);
    expect(spans.filter(({ from, until }) => from === "unknown" || until === "unknown")).toEqual([]);
    await world.person("viewer", "quiet");
    await world.runtime.pool.query("update users set role = 'admin' where email = 'quiet@example.com'");
    expect(await heldBy("quiet@example.com", "team/estate")).toEqual([
      ...[
        "ci sign-in view, plan:submit *",
        "account enabled",
        "role viewer * ended at some time",
        "at some time role admin *",
      ],
    ]);
  });
});

test("the report takes patterns, and refuses one that matches no app", async () => {
  const apps = async (filter) =>
    (await changeReport(auditor, { ...filter, limit: 9 })).items.map(({ appName }) => appName).sort();
  expect(await apps({ pattern: "shop-*", period: "last-30-days" })).toEqual(["shop-eu", "shop-us"]);
  expect(await apps({ app: "*-eu, network.tfstate" })).toEqual(["network", "shop-eu"]);
  expect(await apps({ pattern: "*", period: "last-year" })).toEqual([]);
  await expect(apps({ pattern: "shop-*, net_ork" })).rejects.toThrow("No app matches net_ork.");
});

describe("the download", () => {
  test("holds every part, no value or secret, and no formula, and the log has its checksum", async () => {
    await saveRule(world.admin, { pattern: "=*", approvals: 2 });
    const { token, hint } = await createToken(world.admin, { name: SECRET, scopes: ["view"] });
    const { zip, files } = await download(auditor, { pattern: "=*, network" });
    expect(Object.keys(files).join(" ")).toBe(
      "changes.csv access.csv rules.csv log.csv log.jsonl verification.json README.txt SHA256SUMS",
    );
    const stored = await world.runtime.pool.query(
      "select hash from tokens union all select password from accounts where password is not null",
    );
    for (const secret of [SECRET, "value-of-id", token, `"${hint}"`, ...stored.rows.map(({ hash }) => hash)])
      expect(Object.values(files).join()).not.toContain(secret);
    for (const name of ["changes.csv", "rules.csv", "log.csv"]) expect(files[name]).toContain(`"'=`);
    expect(files["changes.csv"]).toContain("1 approval (default)");
    expect(files["README.txt"]).toContain("Unreviewed, not explained: 2");
    const [made] = (await listAudit(auditor, { action: "audit.download", limit: 1 })).items;
    expect(detailsOf(made!).sha256).toBe(createHash("sha256").update(files.SHA256SUMS).digest("hex"));

    const verdict = await check(zip);
    expect(verdict).toMatchObject({
      ok: true,
      limits: expect.arrayContaining([expect.stringContaining("masked in 1 entry")]),
    });
    expect((await verifyAudit(auditor, verdict.head!)).ok).toBe(true);
    const earlier = (await download(auditor, { period: "last-year" })).files;
    expect(earlier["rules.csv"]).not.toContain("=*");
    expect(earlier["access.csv"]).not.toContain("mover@");
  });

  test("leaves out what its reader may not see", async () => {
    const viewer = await world.person("viewer", "plain");
    expect(Object.keys((await download(viewer)).files).join()).not.toMatch(/access|rules/);
    const { zip, files } = await download({
      ...viewer,
      actor: { ...viewer.actor, role: null, grants: [{ pattern: "network", role: "viewer" }] },
    });
    expect(Object.keys(files)).toEqual(["changes.csv", "log.csv", "README.txt", "SHA256SUMS"]);
    expect(Object.values(files).join()).not.toMatch(/shop|auditor@/);
    expect(await check(zip)).toMatchObject({ ok: true, entries: 0 });
  });

  test("the offline check finds a changed file, and a changed log under new checksums", async () => {
    const { zip, files } = await download(auditor);
    const sha256 = (text) => createHash("sha256").update(text).digest("hex");
    async function problemWith(name, text, resummed = true) {
      const SHA256SUMS = resummed ? files.SHA256SUMS.replace(sha256(files[name]), sha256(text)) : files.SHA256SUMS;
      const changed = Object.entries({ ...files, [name]: text, SHA256SUMS }).map(([file, content]) => [
        `again/${file}`,
        Buffer.from(content),
      ]);
      return (await check(zipSync(Object.fromEntries(changed)))).problem?.message;
    }
    const lines = files["log.jsonl"].split(/(?<=\n)/);
    expect(await problemWith("log.jsonl", files["log.jsonl"])).toBeUndefined();
    expect(await problemWith("changes.csv", "", false)).toContain("changes.csv does not match");
    expect(await problemWith("log.jsonl", lines.with(2, lines[2].replace('"ok"', '"failed"')).join(""))).toContain(
      "Entry 3 was altered",
    );
    expect(await problemWith("log.jsonl", lines.toSpliced(4, 1).join(""))).toContain("Entry 5 is missing");
    expect(await problemWith("log.jsonl", lines.slice(0, -1).join(""))).toContain(
      "not with the head that the server verified",
    );
    await expect(check(zip.subarray(0, -30))).rejects.toThrow("not a whole zip file");
    await expect(check(files["changes.csv"])).rejects.toThrow("holds no audit log");

    const exported = await auditFile(await exportAudit(auditor, {}, "jsonl"), "jsonl").text();
    const { head } = await check(zip);
    for (const encoding of ["utf8", "utf16le"] as const)
      expect((await check(Buffer.from(`\ufeff${exported.replaceAll("\n", "\r\n")}`, encoding), head)).ok).toBe(true);
  });
});
