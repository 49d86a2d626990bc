import { expect, test } from "vitest";
import { newLock, parseLock, serializeLock } from "./lock-info";

const fields = { operation: "rollback", info: "<a> & b", who: "operator@example.com", path: "bucket/app" };

test("a new lock reads back as it was written", () => {
  const lock = newLock(fields);
  expect(parseLock(Buffer.from(serializeLock(lock)))).toEqual(lock);
});

test.each([
  ["2026-01-02T03:04:00.000Z", "2026-01-02T03:04:00Z"],
  ["2026-01-02T03:04:10.120Z", "2026-01-02T03:04:10.12Z"],
])("a lock made at %s is written as Go writes it", (created, rendered) => {
  expect(serializeLock({ ...newLock({ ...fields, id: "one" }), path: fields.path, created: new Date(created) })).toBe(
    `{"ID":"one","Operation":"rollback","Info":"\\u003ca\\u003e \\u0026 b","Who":"operator@example.com","Version":"statehouse","Created":"${rendered}","Path":"bucket/app"}`,
  );
});

test("terminal escapes do not reach those whom the lock blocks", () => {
  expect(parseLock(serializeLock(newLock({ ...fields, info: "a\u001b[2Jb" }))).info).toBe("a [2Jb");
});

test("Terraform's nanoseconds are read", () => {
  expect(parseLock('{"Created":"2026-01-02T03:04:05.650501928Z"}').created).toEqual(
    new Date("2026-01-02T03:04:05.650Z"),
  );
});

test.each(["", "locked", "null", "[1]", '{"ID":7,"Who":{},"Created":"0001-01-01T00:00:00Z"}'])(
  "%j is a lock with empty fields",
  (body) => expect(parseLock(body)).toMatchObject({ id: "", who: "", created: null }),
);
