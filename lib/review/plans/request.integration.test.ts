import { afterAll, expect, test } from "vitest";
import { startRuntime } from "@/e2e/harness/runtime";
import { planMeta } from "./meta";
import { readUpload } from "./request";
import { refused, resize } from "./testing";

const house = await startRuntime();

afterAll(() => house.close());

function upload(fields, { context = house.admin, query = {} } = {}) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  return readUpload({ context, query, request: new Request("http://localhost", { method: "POST", body }) }, planMeta);
}

const plan = new Blob([resize(2)]);

test("a form carries a description that no address could, beside the query's parameters", async () => {
  const description = "ünï\n".repeat(15_000).trim();
  const { bytes, meta } = await upload(
    { plan, description, title: "Form" },
    { query: { title: "Query", ref: "main" } },
  );
  expect(meta).toMatchObject({ description, title: "Form", ref: "main" });
  expect(Buffer.from(bytes)).toEqual(resize(2));
});

test("a bad form is refused with its cause", async () => {
  await expect(upload({ title: "No plan" })).rejects.toThrow("plan: the form has no such part");
  await expect(upload({ plan, description: "x".repeat(70_000) })).rejects.toThrow(/^description: .*65,536/);
  await expect(upload({ plan, title: "a\0b" })).rejects.toThrow("NUL");
  await expect(upload({ plan }, { context: await house.person("viewer") })).rejects.toMatchObject(refused(403));
  const headers = { "content-type": "multipart/form-data; boundary=x" };
  const request = new Request("http://localhost", { method: "POST", headers, body: "--x\r\ncut" });
  await expect(readUpload({ context: house.admin, query: {}, request }, planMeta)).rejects.toThrow("not a whole");
});
