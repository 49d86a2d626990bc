import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { movableParts, withMovableCopies } from "./transfer";

test("large bytes arrive whole, and the sender still has its own", async () => {
  const whole = randomBytes(9_000_000);
  const input = [{ files: [whole, whole.subarray(5, 200_000), Buffer.from("small")], known: new Map([["a", 1]]) }];
  const { value, transferList } = await withMovableCopies(input);
  const [arrived] = structuredClone(value, { transfer: transferList });
  expect(transferList).toHaveLength(2);
  expect(whole).toHaveLength(9_000_000);
  expect(arrived.files.map((bytes, at) => Buffer.compare(bytes, input[0].files[at]))).toEqual([0, 0, 0]);
  expect(arrived.known).toEqual(input[0].known);
});

test("a buffer is moved once, and never for a slice of it", () => {
  const [whole, sliced] = [new Uint8Array(200_000), new Uint8Array(300_000)];
  expect(movableParts({ twice: [whole, whole], part: sliced.subarray(1) }).map((part) => part.byteLength)).toEqual([
    200_000,
  ]);
});
