import type * as z from "zod";
import { IN_PLAIN_WORDS, problemsIn } from "@/lib/core/text/problems";
import { ServiceError } from "@/lib/platform/process/errors";
import { collectBytes } from "@/lib/platform/process/large-bytes";

const MEGABYTE = 1024 * 1024;

/** Stops reading as soon as the limit is passed. */
export async function readBody(request: Request, limitBytes: number): Promise<Buffer> {
  const tooLarge = (): ServiceError =>
    new ServiceError("too-large", `The request is larger than the limit of ${Math.round(limitBytes / MEGABYTE)} MB.`);
  const expected = Number(request.headers.get("content-length"));
  if (expected > limitBytes) throw tooLarge();
  async function* chunks(): AsyncGenerator<Uint8Array> {
    let size = 0;
    const reader = request.body?.getReader();
    for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
      size += read.value.length;
      if (size > limitBytes) throw tooLarge();
      yield read.value;
    }
  }
  return collectBytes(chunks(), expected);
}

export function parseInput<T>(schema: z.ZodType<T>, input: unknown): T {
  const parsed = schema.safeParse(input, IN_PLAIN_WORDS);
  if (parsed.success) return parsed.data;
  const problems = problemsIn(parsed.error, "The request");
  throw new ServiceError("invalid", `${problems.slice(0, 5).join("; ")}.`);
}

/** PostgreSQL's text cannot hold it. */
export function refuseNul(text: string): string {
  if (text.includes("\0"))
    throw new ServiceError("invalid", "The request holds a NUL character. Remove it and try again.");
  return text;
}

/** An empty body reads as `{}`. */
export async function readJson(request: Request): Promise<unknown> {
  const text = new TextDecoder().decode(await readBody(request, MEGABYTE));
  try {
    // Paths into attributes may hold any key, and are stored as JSON, so strings inside arrays are left alone.
    return JSON.parse(text.trim() || "{}", function (this: unknown, _key, value: unknown) {
      return typeof value === "string" && !Array.isArray(this) ? refuseNul(value) : value;
    });
  } catch (error) {
    throw error instanceof ServiceError ? error : new ServiceError("invalid", "The request's body is not valid JSON.");
  }
}
