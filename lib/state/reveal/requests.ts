import * as z from "zod";

const NEEDS_REASON = "say why you need it; the audit log keeps the answer";

export const downloadRequest = z.object({ reason: z.string(NEEDS_REASON).trim().min(1, NEEDS_REASON).max(1000) });

export const revealRequest = downloadRequest
  .extend({
    address: z.string().optional(),
    deposed: z.string().nullish(),
    output: z.string().optional(),
    path: z.array(z.union([z.string(), z.int().min(0)])).default([]),
  })
  .refine(
    ({ address, output }) => (address === undefined) !== (output === undefined),
    "Give either `address` or `output`",
  );
