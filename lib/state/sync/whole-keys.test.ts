import { expect, test } from "vitest";
import { s3Layout } from "@/lib/platform/storage/s3/layout";
import { tellingWholeKeys } from "./whole-keys";

const entries = (key, count) => Array.from({ length: count }, () => ({ key }));

async function told(listing) {
  async function* pages() {
    for (let at = 0; at < listing.length; at += 1000) yield listing.slice(at, at + 1000);
  }
  const [calls, passed] = [[], []];
  const tell = async (keys, histories) =>
    calls.push(keys.map((key) => [key, histories.get(key).length, histories.get(`${key}.tflock`)?.length ?? 0]));
  for await (const page of tellingWholeKeys(s3Layout({ prefix: "", workspacePrefixes: [] }), pages(), tell))
    passed.push(...page);
  expect(passed).toEqual(listing);
  return calls;
}

test("a key is told once, and only with all its versions and locks", async () => {
  const calls = await told([
    ...entries("a", 10),
    ...entries("b", 1500),
    ...entries("b.backup", 600),
    ...entries("b.tflock", 1000),
    ...entries("c", 900),
  ]);
  expect(calls.slice(0, 3)).toEqual([[["a", 10, 0]], [], [["b.backup", 600, 0]]]);
  expect(calls.slice(3)).toEqual([
    [
      ["b", 1500, 1000],
      ["b.tflock", 1000, 0],
    ],
  ]);
});

test("a listing of one short page tells nothing", async () => {
  expect(await told([...entries("a", 5), ...entries("b", 5)])).toEqual([]);
});
