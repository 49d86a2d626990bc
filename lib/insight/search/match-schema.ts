import * as z from "zod";

export const matchSchema = z.object({
  path: z.array(z.union([z.string(), z.number()])),
  label: z.string(),
  before: z.string(),
  match: z.string().describe("Empty when the attribute's name matched."),
  after: z.string(),
});

export type Match = z.infer<typeof matchSchema>;

/** Best first. */
export const ranks = ["own", "whole", "some-whole", "part"] as const;

export type Rank = (typeof ranks)[number];

export const rankSchema = z
  .enum(ranks)
  .describe("Whether a word is its own id, ARN or address; every word is a whole value; one is; or none is.");

export function byRank(a: { rank: Rank }, b: { rank: Rank }): number {
  return ranks.indexOf(a.rank) - ranks.indexOf(b.rank);
}
