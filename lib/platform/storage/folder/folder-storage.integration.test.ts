import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { startProcess, tempDir } from "@/e2e/harness/tools";
import { FolderStorage } from "./folder-storage";

async function all(pages) {
  const items = [];
  for await (const page of pages) items.push(...page);
  return items;
}

/** Another process, which adds one to the key `count` by conditional puts until it has won `wins` times. */
function startCounter(directory, wins) {
  const outfile = join(tempDir(), "counter.mjs");
  const contents = `
    import { FolderStorage } from "./folder-storage";
    const storage = new FolderStorage(process.argv[2]);
    for (let won = 0; won < ${wins}; ) {
      const head = await storage.get("count");
      const next = head ? parseInt(head.bytes.toString()) + 1 : 1;
      const condition = head ? { etag: head.etag } : "absent";
      await storage.put("count", Buffer.from(String(next).padEnd(200_000)), { condition }).then(
        () => { won++; console.log("wrote", next); },
        (error) => { if (error.fault !== "precondition-failed") throw error; },
      );
    }`;
  buildSync({
    stdin: { contents, resolveDir: import.meta.dirname },
    bundle: true,
    platform: "node",
    format: "esm",
    outfile,
  });
  return startProcess(process.execPath, [outfile, directory]);
}

async function counts(storage) {
  const versions = await all(storage.listVersions("count"));
  const objects = await Promise.all(versions.map(({ versionId }) => storage.get("count", { versionId })));
  return objects.map((object) => Number(object.bytes.toString())).reverse();
}

const upTo = (last) => Array.from({ length: last }, (_, index) => index + 1);

test("conditional puts from three processes lose no update", async () => {
  const directory = tempDir();
  const results = await Promise.all([1, 2, 3].map(() => startCounter(directory, 40).finished));
  expect(results.map((result) => result.stderr)).toEqual(["", "", ""]);
  expect(await counts(new FolderStorage(directory))).toEqual(upTo(120));
});

test("kill -9 leaves every confirmed write, and no partial one", async () => {
  const directory = tempDir();
  const storage = new FolderStorage(directory);
  for (let round = 0; round < 4; round++) {
    const writer = startCounter(directory, 100_000);
    await writer.waitForOutput("wrote");
    await writer.stop("SIGKILL");
    const stored = await counts(storage);
    expect(stored).toEqual(upTo(stored.length));
    expect(stored).toContain(Number(writer.output().trim().split(" ").at(-1)));
  }
});

test("no key reaches outside the folder, or another key", async () => {
  const parent = tempDir();
  const storage = new FolderStorage(join(parent, "store"));
  const keys = [
    "../escape",
    "..",
    ".",
    "/a",
    "a",
    "a/",
    "a//b",
    "a/b",
    "a\\b",
    "a\0",
    "CON",
    "é",
    "e\u0301",
    "k".repeat(5000),
  ];
  for (const key of keys) await storage.put(key, Buffer.from(key));
  for (const key of keys) expect((await storage.get(key)).bytes.toString()).toBe(key);
  expect((await all(storage.listHeads(""))).map((head) => head.key).sort()).toEqual(keys.sort());
  expect(readdirSync(parent)).toEqual(["store"]);
  expect(statSync(storage.location).mode & 0o077).toBe(0);
});

test("the clock dates each version, and order still follows the writes", async () => {
  const dates = [new Date("2024-05-01"), new Date("2023-01-01")];
  const storage = new FolderStorage(tempDir(), () => dates.shift());
  await storage.put("app", Buffer.from("one"));
  await storage.delete("app");
  expect(await all(storage.listVersions(""))).toMatchObject([
    { deleted: true, storedAt: new Date("2023-01-01") },
    { deleted: false, storedAt: new Date("2024-05-01") },
  ]);
});

test.each([
  ["cut short", (text) => text.slice(0, -1)],
  ["altered", (text) => text.replace("one", "two")],
  ["emptied", () => ""],
])("a file that was %s is listed, fails to read, and can be written over", async (_name, damage) => {
  const directory = tempDir();
  await new FolderStorage(directory).put("app", Buffer.from("one"));
  const path = join(directory, "objects", readdirSync(join(directory, "objects"))[0], "1");
  writeFileSync(path, damage(readFileSync(path, "utf8")));
  const storage = new FolderStorage(directory);
  const [{ etag }] = await all(storage.listHeads(""));
  await expect(storage.get("app")).rejects.toThrow("is damaged");
  await storage.put("app", Buffer.from("mended"), { condition: { etag } });
  expect(await storage.get("app")).toMatchObject({ size: 6 });
});

test("a file in the folder's place names the setting", async () => {
  const path = join(tempDir(), "file");
  writeFileSync(path, "");
  await expect(all(new FolderStorage(path).listHeads(""))).rejects.toThrow("STATEHOUSE_DATA_DIR");
  await expect(new FolderStorage(path).put("app", Buffer.from("x"))).rejects.toThrow("STATEHOUSE_DATA_DIR");
});
