import * as z from "zod";
import { notificationKinds, toldVerdicts } from "@/lib/access/inbox/kinds";
import { pageQuery } from "@/lib/platform/http/paging";
import { appRefSchema } from "@/lib/state/apps/app-ref";

export const notificationJson = z.object({
  id: z.string(),
  kind: z.enum(notificationKinds),
  at: z.string(),
  read: z.boolean(),
  actor: z.string().nullable(),
  text: z.string().describe("Follows the actor's name, and is followed by the title."),
  title: z.string(),
  verdict: z.enum(toldVerdicts).nullable(),
  apps: z.array(appRefSchema).describe("Only those that you may see."),
  path: z.string().describe("The page that it is about."),
  excerpt: z.string().nullable().describe("How the comment or note begins now, or a failed apply's first error."),
  redacted: z.boolean(),
});

export type NotificationJson = z.infer<typeof notificationJson>;

export const inboxQuery = pageQuery.extend({ unread: z.stringbool().default(false) });

export const unreadCount = z.object({
  unread: z.int().describe("It stops counting at 100."),
  stamp: z.string().describe("Differs when the unread ones do."),
});

export type UnreadCount = z.infer<typeof unreadCount>;

export const readMarks = z
  .object({
    ids: z.array(z.string().max(100)).max(1000).optional(),
    until: z.iso
      .datetime()
      .optional()
      .describe("In place of `ids`: all up to this `at`, so that none is marked unseen."),
    read: z.boolean().default(true),
  })
  .refine(({ ids, until }) => (ids === undefined) !== (until === undefined), "give either `ids` or `until`");
