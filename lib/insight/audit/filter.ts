import * as z from "zod";
import { outcomes } from "@/lib/access/audit/tables";
import { ServiceError } from "@/lib/platform/process/errors";
import { dayOf, endOf, type Period, type Preset, presetPeriod, presets, thirtyDaysTo } from "./period";

const LATEST = Date.parse("9999-12-31T23:59:59.999Z");
const PRESETS = Object.keys(presets) as Preset[];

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
const periodFilter = z.object({
  app: optional(z.string()),
  period: optional(z.enum(PRESETS, `give one of ${PRESETS.join(", ")}`)).describe("In place of `from` and `to`."),
  from: moment,
  to: moment,
});
type PeriodFilter = z.infer<typeof periodFilter>;

export const reportFilter = periodFilter.extend({
  pattern: optional(z.string().trim().max(1024, "must be at most 1,024 characters")).describe(
    "Patterns separated by commas, each tried against an app's name and its key. `*` matches any text.",
  ),
});
export type ReportFilter = z.infer<typeof reportFilter>;

export const auditFilter = periodFilter.extend({
  actor: optional(z.string()),
  /** The id of a person or token that was acted on. */
  about: optional(z.string()),
  kind: optional(z.string()).describe("An action's noun, such as `plan`, or `approval`."),
  action: optional(z.string()),
  outcome: optional(z.enum(outcomes)),
});
export type AuditFilter = z.infer<typeof auditFilter>;

/** A period the wrong way round would hold nothing, which would pass for "nothing happened". */
function inOrder<Ends extends Partial<Period>>(ends: Ends): Ends {
  if (ends.from && ends.to && new Date(ends.from) > endOf(ends.to))
    throw new ServiceError("invalid", "The period ends before it begins. Swap the two dates.");
  return ends;
}

/** The ends that the filter gives, by a preset or by themselves. */
export function endsOf({ period, from, to }: PeriodFilter): Partial<Period> {
  if (period && (from || to)) throw new ServiceError("invalid", "Give either a period, or from and to, but not both.");
  return period ? presetPeriod(period) : inOrder({ from, to });
}

/** The last 30 days, unless the filter says otherwise. */
export function periodOf(filter: PeriodFilter): Period {
  const { from, to = dayOf(Date.now()) } = endsOf(filter);
  return inOrder(from ? { from, to } : thirtyDaysTo(to));
}

export function withQuery(path: string, query: Record<string, string | undefined>): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}
