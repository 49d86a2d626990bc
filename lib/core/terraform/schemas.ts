/** Code that the command loads at its start imports only types from here, so that it does not load zod. */
import * as z from "zod";
import type { Plain } from "./shown";

export const pathSchema = z.array(z.union([z.string(), z.number()])).readonly();

/** The one part of an answer that has no fixed shape. */
export const valueSchema = z.custom<Plain>().describe("Any JSON, masked. Numbers keep their digits.");

export const modeSchema = z.enum(["managed", "data", "ephemeral"]);

export const checkSchema = z.object({
  address: z.string(),
  kind: z.string(),
  status: z.string().describe("`pass`, `fail`, `error`, `unknown`, or whatever a newer release writes."),
  problems: z.array(z.string()).describe("Masked."),
});
