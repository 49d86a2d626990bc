import * as z from "zod";
import { ServiceError } from "@/lib/platform/process/errors";

export const pageQuery = z.object({
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  cursor: z.string().optional(),
});

export type PageQuery = z.infer<typeof pageQuery>;

export interface Page<T> {
  items: T[];
  next: string | null;
}

export function pageOf<T>(item: z.ZodType<T>): z.ZodType<Page<T>> {
  return z.object({ items: z.array(item), next: z.string().nullable() });
}

export function encodeCursor(position: unknown): string {
  return Buffer.from(JSON.stringify(position)).toString("base64url");
}

export function decodeCursor<T>(cursor: string | undefined, schema: z.ZodType<T>): T | undefined {
  if (!cursor) return undefined;
  try {
    return schema.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch {
    throw new ServiceError("invalid", "cursor: pass the `next` of the previous page, unchanged.");
  }
}

/** `rows` were fetched with a limit one higher, which shows whether there are more. */
export function toPage<T>(rows: T[], limit: number, positionOf: (last: T) => unknown): Page<T> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next: rows.length > limit && last ? encodeCursor(positionOf(last)) : null };
}

/** A page of a list that is already in memory. */
export function slicePage<T>(all: readonly T[], { limit, cursor }: PageQuery): Page<T> {
  const start = decodeCursor(cursor, z.int().min(0)) ?? 0;
  return toPage(all.slice(start, start + limit + 1), limit, () => start + limit);
}
