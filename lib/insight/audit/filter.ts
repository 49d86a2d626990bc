import * as z from "zod";
import { outcomes } from "@/lib/access/audit/tables";
import { ServiceError } from "@/lib/platform/process/errors";

const DAY_MS = 86_400_000;
const LATEST = Date.parse("9999-12-31T23:59:59.999Z");

/** A form sends its unused fields empty. */
function optional<T extends z.ZodType>(schema: T): z.ZodOptional<z.ZodType<z.output<T> | undefined>> {
  return z.preprocess((value) => (value === "" ? undefined : value), schema.optional()).optional();
}

const moment = optional(
  z
    .union([z.iso.date(), z.iso.datetime({ offset: true })], "give a day such as 2026-03-31, or an ISO 8601 time")
    .refine((text) => !(Date.parse(text) < 0 || Date.parse(text) > LATEST), "give a year from 1970 to 9999"),
);

/** Both ends are included. A day is a whole day in UTC. */
export const periodFilter = z.object({ app: optional(z.string()), from: moment, to: moment });
export type PeriodFilter = z.infer<typeof periodFilter>;

export const auditFilter = periodFilter.extend({
  actor: optional(z.string()),
  /** The id of a person or token that was acted on. */
  about: optional(z.string()),
  kind: optional(z.string()),
  action: optional(z.string()),
  outcome: optional(z.enum(outcomes)),
});
export type AuditFilter = z.infer<typeof auditFilter>;

export function endOf(to: string): Date {
  return new Date(Date.parse(to) + (to.includes("T") ? 0 : DAY_MS - 1));
}

/** A period the wrong way round would hold nothing, which would pass for "nothing happened". */
export function requireInOrder({ from, to }: PeriodFilter): void {
  if (from && to && new Date(from) > endOf(to))
    throw new ServiceError("invalid", "The period ends before it begins. Swap the two dates.");
}

/** The last 30 days, unless the filter says otherwise. */
export function periodOf({ from, to = new Date().toISOString().slice(0, 10) }: PeriodFilter): {
  from: string;
  to: string;
} {
  return { from: from ?? new Date(Math.max(0, Date.parse(to) - 29 * DAY_MS)).toISOString().slice(0, 10), to };
}

export function withQuery(path: string, query: Record<string, string | undefined>): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}
