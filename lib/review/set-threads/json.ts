import * as z from "zod";
import { sections } from "@/lib/core/diff-view/model";
import { newComment } from "@/lib/review/plans/comments";
import { commentSchema } from "@/lib/review/plans/review-json";

const spotSchema = z.object({
  appId: z.string().max(100),
  address: z.string().min(1).max(5000).describe("The resource in that app."),
  section: z.enum(sections).default("changes"),
});

export const newSetComment = newComment.pick({ body: true, replyTo: true, draftId: true }).extend({
  on: z.array(spotSchema).min(1).max(5000).optional().describe("A change in each app. Without it, the whole set."),
});

export const setCommentSchema = commentSchema
  .omit({ revision: true, address: true, path: true, outdated: true })
  .extend({ on: z.array(spotSchema).nullable().describe("Among the apps that you may see. Null for the whole set.") });

export type NewSetComment = z.infer<typeof newSetComment>;
export type SetCommentJson = z.infer<typeof setCommentSchema>;
