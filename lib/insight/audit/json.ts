import * as z from "zod";
import { type AuditEntry, outcomes } from "@/lib/access/audit/tables";
import { detailsOf, sentenceOf } from "./sentence";

export const entrySchema = z.object({
  seq: z.int(),
  at: z.iso.datetime(),
  actor: z.string(),
  actorId: z.string(),
  actorKind: z.string(),
  action: z.string(),
  outcome: z.enum(outcomes),
  app: z.string().nullable(),
  appId: z.string().nullable(),
  appName: z.string().nullable(),
  sentence: z.string(),
  phrase: z.string(),
  subject: z.string().nullable(),
  subjectHref: z.string().nullable(),
  details: z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()])),
  ip: z.string().nullable(),
  userAgent: z.string().nullable(),
  hash: z.string(),
});

export type EntryJson = z.infer<typeof entrySchema>;

export function entryJson(entry: AuditEntry): EntryJson {
  return {
    seq: entry.seq,
    at: entry.at.toISOString(),
    actor: entry.actorName,
    actorId: entry.actorId,
    actorKind: entry.actorKind,
    action: entry.action,
    outcome: entry.outcome,
    app: entry.appKey,
    appId: entry.appId,
    appName: entry.appName,
    sentence: sentenceOf(entry),
    phrase: entry.phrase,
    subject: entry.subjectLabel,
    subjectHref: entry.subjectHref,
    details: detailsOf(entry),
    ip: entry.ip,
    userAgent: entry.userAgent,
    hash: entry.hash,
  };
}
