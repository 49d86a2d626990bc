import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Dynamo, startDynamo } from "@/e2e/harness/dynamo";
import { createBucket } from "@/e2e/harness/minio";
import { createProject } from "@/e2e/harness/terraform";
import { hasTools, tempDir, waitFor } from "@/e2e/harness/tools";
import { FolderStorage } from "../folder/folder-storage";
import { newLock } from "../port/lock-info";
import { fileLock } from "./file-lock";
import { openLockTable } from "./lock-table";
import { stateDigest } from "./state-digest";

const key = "team/shop.tfstate";
const ours = (path = key) => ({
  ...newLock({ operation: "rollback", info: 'To <v1> & "back" \u2028é\b', who: "operator@example.com" }),
  path,
});
const HOLD_UNTIL_GO = `resource "terraform_data" "slow" {
  provisioner "local-exec" { command = "for i in $(seq 1200); do [ -e go ] && break; sleep 0.1; done" }
}`;

describe.skipIf(!hasTools("minio", "moto"))("Terraform's locks", () => {
  let dynamo: Dynamo;
  beforeAll(async () => {
    dynamo = await startDynamo();
  });
  afterAll(() => dynamo?.stop());

  async function open(kind) {
    const bucket = await createBucket();
    const table = openLockTable({ ...bucket.settings, lockTable: dynamo.lockTable });
    const storage = kind === "folder" ? new FolderStorage(tempDir()) : bucket.storage;
    return { bucket, table, lock: kind === "dynamodb" ? table : fileLock(storage) };
  }

  test.each(["file", "folder", "dynamodb"])("a %s lock has one holder, who alone releases it", async (kind) => {
    const { lock } = await open(kind);
    const [first, second] = [ours(), ours()];
    expect(await lock.read(key)).toBeNull();
    expect(await lock.acquire(key, first)).toEqual({ acquired: true });
    expect(await lock.acquire(key, first)).toEqual({ acquired: true });
    expect(await lock.acquire(key, second)).toMatchObject({ acquired: false, holder: { id: first.id } });
    expect(await lock.release(key, second.id)).toBe("held-by-another");
    expect(await lock.release(key, first.id)).toBe("released");
    expect(await lock.release(key, first.id)).toBe("absent");
    expect(await lock.acquire(key, second)).toEqual({ acquired: true });
  });

  test.each(["file", "folder"])("of 20 who race for a %s lock, one gets it", async (kind) => {
    const { lock } = await open(kind);
    const results = await Promise.all(Array.from({ length: 20 }, () => lock.acquire(key, ours())));
    expect(results.filter((result) => result.acquired)).toHaveLength(1);
  });

  test("a lock file that is not JSON blocks, and the empty id releases it", async () => {
    const { bucket, lock } = await open("file");
    await bucket.storage.put(`${key}.tflock`, Buffer.from("do not touch"));
    expect(await lock.acquire(key, ours())).toMatchObject({ acquired: false, holder: { id: "" } });
    expect(await lock.release(key, "")).toBe("released");
  });

  test("the table lists this bucket's locks, without digests or other buckets' locks", async () => {
    const [{ table }, { table: other }] = [await open("dynamodb"), await open("dynamodb")];
    const held = ours();
    await table.acquire("named-md5", held);
    await table.writeDigest(key, Buffer.from("{}"));
    await other.acquire(key, ours());
    expect(await table.list()).toMatchObject([{ key: "named-md5", lock: { id: held.id, created: held.created } }]);
    expect(await other.readDigest(key)).toBeNull();
    await table.deleteDigest(key);
    expect(await table.readDigest(key)).toBeNull();
  });

  test("a missing table is named", async () => {
    const { settings } = await createBucket();
    const table = openLockTable({ ...settings, lockTable: { ...dynamo.lockTable, name: "elsewhere" } });
    await expect(table.read(key)).rejects.toThrow("has no table named elsewhere");
  });

  describe.each(["tofu", "terraform"])("with %s", (tool) => {
    async function setUp(kind) {
      const opened = await open(kind);
      const locking = kind === "file" ? {} : { lockTable: dynamo.lockTable, useLockfile: false };
      return { ...opened, project: await createProject({ tool, bucket: opened.bucket, key, ...locking }) };
    }

    test.skipIf(!hasTools(tool)).each(["file", "dynamodb"])("each side respects the other's %s lock", async (kind) => {
      const { bucket, lock, table, project } = await setUp(kind);
      project.write(HOLD_UNTIL_GO);
      const held = ours(`${bucket.name}/${key}`);
      await lock.acquire(key, held);
      const blocked = await project.run(["plan"]);
      expect(blocked.code).toBe(1);
      for (const shown of [held.id, held.who, held.operation]) expect(blocked.output).toContain(shown);
      expect(await project.run(["force-unlock", "-force", held.id])).toMatchObject({ code: 0 });
      expect(await lock.read(key)).toBeNull();

      const apply = project.spawn(["apply", "-auto-approve"]);
      const theirs = await waitFor("the lock", () => lock.read(key));
      const refused = await lock.acquire(key, held);
      project.write("", "go");
      expect(await apply.finished).toMatchObject({ code: 0 });
      expect(theirs).toMatchObject({ operation: "OperationTypeApply", path: held.path, created: expect.any(Date) });
      expect(refused).toEqual({ acquired: false, holder: theirs });
      expect(await lock.read(key)).toBeNull();
      if (kind === "file") return;

      const { bytes } = await bucket.storage.get(key);
      expect(await table.readDigest(key)).toBe(stateDigest(bytes));
      const edited = Buffer.concat([bytes, Buffer.from("\n")]);
      await bucket.storage.put(key, edited);
      await table.writeDigest(key, edited);
      expect(JSON.parse((await project.plan()).json).resource_changes[0].change.actions).toEqual(["no-op"]);
    });
  });
});
