import * as z from "zod";
import { appRefSchema } from "@/lib/state/apps/app-ref";

/** The gravest first. */
export const anomalyTitles = {
  "shared-lineage": "Apps share a lineage",
  "shared-object": "Apps manage the same object",
  "lineage-changed": "Lineage changed",
  "serial-backwards": "Serial went backwards",
  "resources-lost": "Most resources were lost",
  "long-lock": "Lock held for long",
  deposed: "Deposed objects",
  tainted: "Tainted resources",
} as const;

export type AnomalyKind = keyof typeof anomalyTitles;

export const anomalyKinds = Object.keys(anomalyTitles) as AnomalyKind[];

export const anomalySchema = z.object({
  id: z.string(),
  kind: z.enum(anomalyKinds),
  severity: z.enum(["high", "medium"]),
  detail: z.string(),
  apps: z.array(appRefSchema),
  href: z.string().describe("The page that shows the cause."),
  at: z.date().nullable(),
  dismissed: z.object({ by: z.string(), at: z.date() }).nullable(),
});

export type Anomaly = z.infer<typeof anomalySchema>;

export type Found = Omit<Anomaly, "dismissed">;
