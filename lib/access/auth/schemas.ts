import * as z from "zod";
import { HANDLE_FORMS, readHandle } from "@/lib/core/people/handles";
import { type Permission, permissions, roles } from "@/lib/core/permissions/access";
import { patternsIn } from "@/lib/core/permissions/app-patterns";

/** One line of text that names something. */
export function label(longest: number): z.ZodString {
  return z
    .string()
    .trim()
    .min(1, "must not be empty")
    .max(longest)
    .regex(/^[^\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]*$/u, "must not hold control characters");
}

export const emailAddress = z.string().trim().toLowerCase().max(254).check(z.email("must be an email address"));
export const handle = z
  .string()
  .refine((text) => readHandle(text) !== undefined, `must be ${HANDLE_FORMS}`)
  .overwrite((text) => readHandle(text) ?? text);
export const handleList = z
  .string()
  .max(2000)
  .refine((text) => text.split(",").every(readHandle), `each must be ${HANDLE_FORMS}`);
export const personName = label(200);
export const appPattern = label(1024)
  .refine((text) => patternsIn(text).length > 0, "must hold a pattern, such as shop-*")
  .describe("Patterns separated by commas, each tried against an app's name and its key. `*` matches any text.");
export const permissionName = z.enum(Object.keys(permissions) as Permission[]);
export const grantJson = z.object({ pattern: z.string(), role: z.enum(roles), auditor: z.literal(true).optional() });
