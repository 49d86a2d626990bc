import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { collectBytes } from "./large-bytes";

test.each([undefined, Number.NaN, -1, 0, 3, 4, 9, 10, 1000])(
  "the bytes are exact when %s are expected",
  async (expected) => {
    const chunks = ["abc", "defgh", "i"].map((text) => Buffer.from(text));
    expect((await collectBytes(Readable.from(chunks), expected)).toString()).toBe("abcdefghi");
  },
);
