import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { StorageError } from "@/lib/platform/storage/port/storage";
import { whileAnswering } from "./silence";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const never = () => new Promise(() => {});

/** What becomes of a listing whose one page takes a minute. */
async function outcome(versioning) {
  async function* listing() {
    yield await new Promise((resolve) => setTimeout(resolve, 60_000, "the page"));
  }
  const first = whileAnswering({ location: "s3://slow", versioning }, listing())
    .next()
    .then(
      ({ value }) => value,
      ({ message }) => message,
    );
  await vi.advanceTimersByTimeAsync(60_000);
  expect(vi.getTimerCount()).toBe(0);
  return first;
}

test("a listing is given up when the bucket answers nothing else either", async () => {
  expect(await outcome(never)).toMatch(/^s3:\/\/slow has not answered for 16 seconds/);
});

test("a slow listing is waited for while the bucket gives any answer, even one in three or a refusal", async () => {
  let asked = 0;
  expect(await outcome(() => (++asked % 3 ? never() : Promise.resolve("enabled")))).toBe("the page");
  expect(await outcome(() => Promise.reject(new StorageError("misconfigured", "No.")))).toBe("the page");
});
