import { expect, test } from "vitest";
import { pack, unpack, unpackInTurns } from "./packed";

test.each([0, 1, 250, 251, 1000])("a plan of %i changes is unpacked as it was packed", async (length) => {
  const plan = { title: "\u0000 \ud800 é", changes: Array.from({ length }, (_, at) => ({ at, path: [[at]] })) };
  expect(unpack(pack(plan))).toEqual(plan);
  expect((await unpackInTurns(pack(plan))).value).toEqual(plan);
});
