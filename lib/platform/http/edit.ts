/** How every route that edits something keeps one person's change from undoing another's. */
import * as z from "zod";
import { listed } from "@/lib/core/text/words";
import { conflictingFields, EDIT_CONFLICT } from "@/lib/core/types/edit";
import { ServiceError } from "@/lib/platform/process/errors";

/** Spread it into a body's shape. It takes any value, since what is stored may be masked or older than today's limits. */
export function expectedField(shape: object): { expected: z.ZodOptional<z.ZodType<Record<string, unknown>>> } {
  const fields = Object.fromEntries(Object.keys(shape).map((field) => [field, z.unknown().optional()]));
  const description = "Fields as you last read them. If one has changed since, the answer is 409.";
  return { expected: z.strictObject(fields).optional().describe(description) };
}

/** Call it with the row locked. The message goes into the audit log, so it names fields and no values. */
export function requireUnchanged(
  what: string,
  current: object,
  edit: { expected?: object; [field: string]: unknown },
): void {
  const fields = conflictingFields(current, edit);
  if (fields.length === 0) return;
  const message = `${what} was changed while you were editing (${listed(fields)}), so nothing was saved. Check what it is now, then save again.`;
  throw new ServiceError("conflict", message, EDIT_CONFLICT);
}
