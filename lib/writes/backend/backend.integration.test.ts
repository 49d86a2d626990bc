import { eq } from "drizzle-orm";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { type Dynamo, startDynamo } from "@/e2e/harness/dynamo";
import { ADMIN_TOKEN } from "@/e2e/harness/installation";
import { type Bucket, createBucket, sharedMinio } from "@/e2e/harness/minio";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { auditEntries } from "@/lib/access/audit/tables";
import { createToken, type NewToken } from "@/lib/access/auth/tokens";
import { METHOD_HEADER, PATH_HEADER } from "@/lib/platform/http/headers";
import { parseLock } from "@/lib/platform/storage/port/lock-info";
import { StorageError } from "@/lib/platform/storage/port/storage";
import { fileLock } from "@/lib/platform/storage/s3/file-lock";
import { openLockTable } from "@/lib/platform/storage/s3/lock-table";
import { stateDigest } from "@/lib/platform/storage/s3/state-digest";
import { withParts } from "@/lib/platform/storage/s3/testing";
import { reviewsOf } from "@/lib/review/attribution/tables";
import { credentialDigest, newCredential } from "@/lib/review/gate/credential";
import { applies } from "@/lib/review/gate/tables";
import { saveRule } from "@/lib/review/plans/rules";
import { handleBackendRequest } from "@/lib/server/routes/backend-protocol";
import { appIdOf } from "@/lib/state/apps/naming";
import { listVersions } from "@/lib/state/browse/versions";
import { dismissRefusedWrite, downloadRefusedWrite, listRefusedWrites } from "./refused";
import { backendHeaders, lockOf, stateOf, storedTexts } from "./testing";

let app: TestRuntime;
let readOnly: Bucket;
let main: Bucket;
let unversioned: Bucket;
let dynamo: Dynamo;
let writer: string;
let rival: string;

async function tokenWith(name: string, scopes: NewToken["scopes"], pattern?: string) {
  return (await createToken(app.admin, { name, scopes, grants: pattern ? [{ pattern }] : [] })).token;
}

function send(method: string, target: string, body?: string, token = writer, headers: Record<string, string> = {}) {
  const locking = method.endsWith("LOCK");
  const request = new Request("http://127.0.0.1/", {
    method: locking ? "POST" : method,
    body,
    headers: {
      ...backendHeaders(token, body),
      ...(locking && { [METHOD_HEADER]: method }),
      [PATH_HEADER]: `/api/backend/${target}`,
      ...headers,
    },
  });
  return handleBackendRequest(app.runtime, request);
}

const status = async (...args: Parameters<typeof send>) => (await send(...args)).status;
const history = (name: string) => storedTexts(main.storage, `team/${name}.tfstate`);
const refusedFor = async (name: string) =>
  (await listRefusedWrites(app.admin, { limit: 100 })).items.filter((write) => write.name === name);
const auditOf = async (name: string) =>
  (await app.runtime.db.select().from(auditEntries).orderBy(auditEntries.seq))
    .filter((entry) => entry.appName === name && entry.actorKind !== "system")
    .map((entry) => `${entry.actorName} ${entry.action} ${entry.outcome}`);
const mainSource = () => app.runtime.sources[1]!;
const outage = () => new StorageError("unavailable", "The store is not answering.");

/** Only for this state, since background jobs use the same store. */
function failOnce(call: "get" | "put", name: string) {
  const { storage } = mainSource();
  const real = storage[call].bind(storage);
  const spy = vi.spyOn(storage, call).mockImplementation((key, ...rest) => {
    if (key !== `team/${name}.tfstate`) return real(key, ...rest);
    spy.mockRestore();
    return Promise.reject(outage());
  });
}

beforeAll(async () => {
  [readOnly, main, unversioned, dynamo] = await Promise.all([
    createBucket(),
    createBucket(),
    createBucket(sharedMinio(), { versioning: false }),
    startDynamo(),
  ]);
  const writable = `s3://${main.name}/team,s3://${unversioned.name}`;
  app = await startRuntime({
    ...main.env,
    STATEHOUSE_SOURCES: `s3://${readOnly.name},${writable}`,
    STATEHOUSE_WRITABLE: writable,
    STATEHOUSE_LOG_LEVEL: "silent",
  });
  writer = await tokenWith("ci", ["state:read", "state:write"]);
  rival = await tokenWith("rival", ["state:read", "state:write"]);
});

afterEach(() => {
  vi.restoreAllMocks();
});

afterAll(async () => {
  await app.close();
  await dynamo.stop();
});

describe("writes", () => {
  test("a write is stored once however often it is repeated, and shows at once with its verified author", async () => {
    expect(await status("GET", "a/shop")).toBe(204);
    for (const _ of [1, 2]) expect(await status("LOCK", "a/shop", lockOf("one"))).toBe(200);
    for (const serial of [1, 1, 4, 1]) expect(await status("POST", "a/shop?ID=one", stateOf(serial))).toBe(200);
    for (const _ of [1, 2]) expect(await status("UNLOCK", "a/shop", lockOf("one"))).toBe(200);
    expect(await status("POST", "a/shop?ID=one", stateOf(4))).toBe(200);

    expect(await history("a/shop")).toEqual([stateOf(1), stateOf(4)]);
    const { items } = await listVersions(app.admin, (await app.app("team/a/shop.tfstate")).id, { limit: 9 });
    expect(items.map(({ version, ownWrite }) => `${version.serial} ${ownWrite?.actorName}`)).toEqual(["4 ci", "1 ci"]);
    expect(await (await send("GET", "a/shop.tfstate")).text()).toBe(stateOf(4));
    const actions = ["backend.lock", "backend.write", "backend.write", "backend.unlock", "state.download"];
    expect(await auditOf("a/shop")).toEqual(actions.map((action) => `ci ${action} ok`));
  });

  test("only the lock's holder may go back a serial or change the lineage", async () => {
    const other = stateOf(9, { lineage: "other" });
    expect(await status("POST", "force", stateOf(5))).toBe(200);
    for (const body of [stateOf(4), stateOf(5, { input: "raced" }), other])
      expect(await status("POST", "force", body)).toBe(409);
    await send("LOCK", "force", lockOf("push", "state-push"));
    for (const body of [stateOf(2), other, stateOf(5)]) expect(await status("POST", "force?ID=push", body)).toBe(200);
    expect(await history("force")).toEqual([stateOf(5), stateOf(2), other, stateOf(5)]);
  });

  test("of racing writes without a lock one wins, and the others are kept", async () => {
    const bodies = ["a", "b", "c", "d"].map((input) => stateOf(1, { input }));
    const statuses = await Promise.all(bodies.map((body) => status("POST", "race", body)));
    expect(statuses.toSorted()).toEqual([200, 409, 409, 409]);
    expect(await history("race")).toEqual([bodies[statuses.indexOf(200)]]);
    expect(await refusedFor("race")).toHaveLength(3);
  });

  test("what is not a whole state never replaces one, but a state that Statehouse cannot read does", async () => {
    await send("POST", "junk", stateOf(1));
    for (const body of ["", "{}", "null", lockOf("x"), stateOf(2).slice(0, -9), `\uFEFF${stateOf(2)}`])
      expect(await status("POST", "junk", body)).toBe(400);
    expect(await status("POST", "junk", stateOf(2), writer, backendHeaders(writer, "other"))).toBe(400);
    expect(await history("junk")).toEqual([stateOf(1)]);
    const header = { lineage: "lineage-1" };
    const sealed = JSON.stringify({ ...header, serial: 2, encrypted_data: "AA==", encryption_version: "v0" });
    for (const body of [sealed, JSON.stringify({ ...header, serial: 3, version: 5 })])
      expect(await status("POST", "junk", body)).toBe(200);
  });

  test("a storage fault is never 'no state' or 'saved', and an indexing fault fails nothing", async () => {
    failOnce("get", "faults");
    expect(await status("GET", "faults")).toBe(503);
    failOnce("put", "faults");
    expect(await status("POST", "faults", stateOf(1))).toBe(503);
    expect(await refusedFor("faults")).toHaveLength(1);

    const listing = vi.spyOn(mainSource().storage, "listVersions").mockImplementation(() => {
      throw new Error("Indexing broke.");
    });
    expect(await status("POST", "faults", stateOf(1))).toBe(200);
    expect(listing).toHaveBeenCalled();
    expect(await history("faults")).toEqual([stateOf(1)]);
    expect(await refusedFor("faults")).toEqual([]);
  });

  test("the retry of a write that failed is stored, whatever has been written meanwhile", async () => {
    await send("LOCK", "retry", lockOf("one"));
    failOnce("put", "retry");
    expect(await status("POST", "retry?ID=one", stateOf(1))).toBe(503);
    await main.storage.put("team/retry.tfstate", Buffer.from(stateOf(50)));
    expect(await status("POST", "retry?ID=one", stateOf(1))).toBe(200);
    expect(await history("retry")).toEqual([stateOf(50), stateOf(1)]);
  });

  test("a delete respects the lock and keeps the history", async () => {
    await send("POST", "gone", stateOf(1));
    expect(await status("DELETE", "gone", lockOf("meant as an unlock"))).toBe(400);
    expect(await status("POST", "gone?lock", lockOf("one"))).toBe(200);
    expect(await status("DELETE", "gone")).toBe(409);
    expect(await status("DELETE", "gone?lock", lockOf("one"))).toBe(200);
    for (const _ of [1, 2]) expect(await status("DELETE", "gone")).toBe(200);
    expect(await status("GET", "gone")).toBe(204);
    expect(await history("gone")).toEqual([stateOf(1), null]);
  });
});

describe("places", () => {
  test("a state stays in the writable source that has it, and a bucket without versions gets copies", async () => {
    await unversioned.storage.put("old.tfstate", Buffer.from(stateOf(1)));
    expect(await status("POST", "old", stateOf(2))).toBe(200);
    expect(await status("DELETE", "old")).toBe(200);
    expect(await history("old")).toEqual([]);
    const copies = [];
    for await (const page of unversioned.storage.listHeads(".statehouse/replaced/"))
      for (const { key } of page) copies.push(...(await storedTexts(unversioned.storage, key)));
    expect(copies.toSorted()).toEqual([stateOf(1), stateOf(2)]);
  });

  test("a workspace is found where the S3 backend put it", async () => {
    await main.storage.put("env:/staging/team/web.tfstate", Buffer.from(stateOf(7)));
    expect(await (await send("GET", "env:/staging/web")).text()).toBe(stateOf(7));
  });

  test("a name that sync would not show, or that could be another's, is refused", async () => {
    const names = [
      "",
      "team/",
      "a/../b",
      "a/%2E%2E/b",
      "a%0Ab",
      "%zz",
      "a.tfstate.backup",
      "a.tfstate/b",
      "x".repeat(300),
    ];
    for (const name of [...names, ".statehouse/refused/x", "a/.terraform/x"])
      expect(await status("GET", name), name).toBe(400);
    expect(await status("POST", "caf%C3%A9%20%3F%25", stateOf(1))).toBe(200);
    expect(await history("café ?%")).toEqual([stateOf(1)]);
  });

  test("each scope is checked by name before the app exists, and nothing is kept for those who may not write", async () => {
    const narrow = await tokenWith("narrow", ["state:write"], "mine/*");
    expect(await status("GET", "mine/x", undefined, "wrong")).toBe(401);
    expect(await status("GET", "mine/x", undefined, narrow)).toBe(403);
    expect(await status("POST", "mine/x", stateOf(1), narrow)).toBe(200);
    for (const method of ["POST", "LOCK", "UNLOCK"])
      expect(await status(method, "theirs", lockOf("x"), narrow)).toBe(403);
    expect(await status("DELETE", "theirs", undefined, narrow)).toBe(403);
    expect(await status("POST", "theirs", stateOf(1), writer, { origin: "https://elsewhere.example" })).toBe(403);
    expect(await refusedFor("theirs")).toEqual([]);
  });
});

describe("locks", () => {
  test("knowing a lock's id is not enough to share it, write under it or release it", async () => {
    await send("LOCK", "held", lockOf("one"));
    const refused = await send("LOCK", "held", lockOf("two"), rival);
    expect([refused.status, await refused.json()]).toMatchObject([423, { ID: "one", Who: "ci@runner" }]);
    expect(await status("LOCK", "held", lockOf("one"), rival)).toBe(423);
    for (const target of ["held", "held?ID=two", "held?ID=one"])
      expect(await status("POST", target, stateOf(1), rival)).toBe(409);
    expect(await status("UNLOCK", "held", lockOf("two"), rival)).toBe(409);
    expect(await status("UNLOCK", "held", lockOf("one"), rival)).toBe(403);
    expect(await status("UNLOCK", "held", "not a lock", ADMIN_TOKEN)).toBe(400);
    expect((await fileLock(main.storage).read("team/held.tfstate"))?.id).toBe("one");
  });

  test.each([
    ["terraform", ""],
    ["tofu", JSON.stringify({ ID: "one", Operation: "", Who: "", Created: "0001-01-01T00:00:00Z" })],
  ])(
    "the force-unlock of %s needs its own permission, and the holder's write is then kept aside",
    async (name, body) => {
      await send("LOCK", name, lockOf("one"));
      expect(await status("UNLOCK", name, body)).toBe(403);
      expect(await status("UNLOCK", name, body, ADMIN_TOKEN)).toBe(200);
      expect(await status("POST", `${name}?ID=one`, stateOf(1))).toBe(409);
      expect(await refusedFor(name)).toMatchObject([{ reason: expect.stringContaining("force-unlock") }]);
      expect(await auditOf(name)).toContain("admin-token lock.force-unlock ok");
    },
  );

  test("a lock table's lock and digest are kept as the S3 backend keeps them", async () => {
    const table = openLockTable({ ...main.settings, lockTable: dynamo.lockTable });
    const plain = mainSource();
    app.runtime.sources[1] = withParts(plain, { storage: plain.storage, table });
    onTestFinished(() => {
      table.close();
      app.runtime.sources[1] = plain;
    });
    const key = "team/table.tfstate";
    await table.acquire(key, parseLock(lockOf("s3-user")));
    expect(await status("LOCK", "table", lockOf("one"))).toBe(423);
    expect(await status("POST", "table", stateOf(1))).toBe(409);
    await table.release(key, "s3-user");

    vi.spyOn(table, "acquire").mockRejectedValueOnce(outage());
    expect(await status("LOCK", "table", lockOf("failed"))).toBe(503);
    expect(await status("LOCK", "table", lockOf("one"))).toBe(200);
    expect((await table.read(key))?.id).toBe("one");
    vi.spyOn(table, "writeDigest").mockRejectedValueOnce(outage());
    expect(await status("POST", "table?ID=one", stateOf(1))).toBe(503);
    expect(await status("POST", "table?ID=one", stateOf(1))).toBe(200);
    expect(await table.readDigest(key)).toBe(stateDigest(Buffer.from(stateOf(1))));
    await send("UNLOCK", "table", lockOf("one"));
    await send("DELETE", "table");
    expect([await table.read(key), await table.readDigest(key)]).toEqual([null, null]);
  });

  test("the gate cannot stop a write without a lock, so it is stored and shows as unreviewed", async () => {
    await saveRule(app.admin, { pattern: "bypassed", requireGate: true });
    expect(await status("POST", "bypassed", stateOf(1))).toBe(200);
    await app.sync();
    const { headId } = await app.app("team/bypassed.tfstate");
    expect((await reviewsOf(app.runtime.db, [headId!])).get(headId!)?.outcome).toBe("unreviewed");
  });

  test("a gated app takes an apply's lock only with that apply's credential, which opens nothing else", async () => {
    await saveRule(app.admin, { pattern: "gated*", requireGate: true });
    const refused = await send("LOCK", "gated", lockOf("one"), ADMIN_TOKEN);
    expect([refused.status, (await refused.json()).Info]).toEqual([423, expect.stringContaining("plan apply")]);
    for (const method of ["LOCK", "UNLOCK"])
      expect(await status(method, "gated", lockOf("p", "OperationTypePlan"))).toBe(200);

    const credential = newCredential();
    await app.runtime.db.insert(applies).values({
      id: "apply",
      planId: "plan",
      revision: 1,
      appId: appIdOf(mainSource(), "team/gated.tfstate"),
      fileSha256: "",
      approvers: [],
      actor: app.admin.actor,
      credentialDigest: credentialDigest(credential),
      state: "running",
    });
    const audited = await app.runtime.db.$count(auditEntries, eq(auditEntries.action, "token.use"));
    expect(await status("GET", "a/shop", undefined, credential)).toBe(403);
    expect(await app.runtime.db.$count(auditEntries, eq(auditEntries.action, "token.use"))).toBe(audited);
    expect(await status("LOCK", "gated-too", lockOf("one"), credential)).toBe(403);
    expect(await status("LOCK", "gated", lockOf("one"), credential)).toBe(200);
    // One that has fallen silent may finish, but not begin again.
    await app.runtime.db.update(applies).set({ state: "lost" });
    expect(await status("POST", "gated?ID=one", stateOf(1), credential)).toBe(200);
    expect(await status("UNLOCK", "gated", lockOf("one"), credential)).toBe(200);
    expect(await status("LOCK", "gated", lockOf("two"), credential)).toBe(423);
    expect(await status("DELETE", "gated", undefined, credential)).toBe(403);
  });
});

test("a refused write is kept once, summarised without values, and given out only with an audited permission", async () => {
  const body = stateOf(2, { input: "a value that must not be listed" });
  await send("POST", "kept", stateOf(1));
  for (const _ of [1, 2]) await send("POST", "kept?ID=lost", body);
  const [write, ...others] = await refusedFor("kept");
  expect(others).toEqual([]);
  expect(write).toMatchObject({
    objectKey: expect.stringMatching(/^team\/\.statehouse\/refused\//),
    summary: { serial: 2, counts: { change: 1 }, changes: [{ action: "update", resource: "terraform_data.thing" }] },
  });
  expect(JSON.stringify(write)).not.toContain("must not");
  await app.sync();
  await expect(app.app(write!.objectKey)).rejects.toThrow("No app");

  const [reviewer, operator] = [await app.person("reviewer"), await app.person("operator")];
  await expect(listRefusedWrites(reviewer, { limit: 9 })).rejects.toMatchObject({ status: 403 });
  const elsewhere = {
    ...reviewer,
    actor: { ...reviewer.actor, grants: [{ pattern: "x", role: "operator" as const }] },
  };
  expect((await listRefusedWrites(elsewhere, { limit: 9 })).items).toEqual([]);
  await expect(dismissRefusedWrite(elsewhere, write!.id)).rejects.toMatchObject({ status: 404 });
  await expect(downloadRefusedWrite(operator, write!.id)).rejects.toMatchObject({ status: 403 });
  await dismissRefusedWrite(operator, write!.id);
  expect(await refusedFor("kept")).toEqual([]);
  expect(Buffer.from(await downloadRefusedWrite(app.admin, write!.id)).toString()).toBe(body);
  expect(await auditOf("kept")).toContain("admin-token state.download ok");
});
