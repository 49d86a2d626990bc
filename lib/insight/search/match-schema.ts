import * as z from "zod";

export const matchSchema = z.object({
  path: z.array(z.union([z.string(), z.number()])),
  label: z.string(),
  before: z.string(),
  match: z.string().describe("Empty when the attribute's name matched."),
  after: z.string(),
});

export type Match = z.infer<typeof matchSchema>;
