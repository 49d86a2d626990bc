import * as z from "zod";
import { qualifierSchema } from "./json";
import { apps } from "./tables";

/** How an answer about many apps names one. */
export const appRefSchema = z.object({
  id: z.string(),
  key: z.string(),
  name: z.string(),
  workspace: z.string(),
  qualifier: qualifierSchema,
});

export type AppRef = z.infer<typeof appRefSchema>;

export const appRef = {
  id: apps.id,
  key: apps.key,
  name: apps.name,
  workspace: apps.workspace,
  qualifier: apps.qualifier,
};
