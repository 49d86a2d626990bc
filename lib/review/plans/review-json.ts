import * as z from "zod";

export const commentSchema = z.object({
  id: z.string(),
  threadId: z.string().describe("The id of the thread's first comment."),
  revision: z.int(),
  body: z.string(),
  author: z.object({ id: z.string(), email: z.string(), name: z.string() }),
  createdAt: z.string(),
  earlier: z.array(z.object({ body: z.string(), replacedAt: z.string() })).describe("What it said before each edit."),
  address: z.string().optional().describe("In the latest revision, so it follows a move."),
  path: z.array(z.union([z.string(), z.int()])).optional(),
  resolved: z.boolean(),
  outdated: z.boolean().describe("The latest revision has no such change or row."),
});

export const ruleSchema = z.object({
  id: z.string(),
  pattern: z.string(),
  approvals: z.int(),
  highFindingApprovals: z.int(),
  resolveThreads: z.boolean(),
  requireGate: z.boolean(),
  secondOperator: z.boolean(),
});
