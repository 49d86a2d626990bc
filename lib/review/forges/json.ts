import * as z from "zod";
import { formatAddress, parseAddress } from "@/lib/core/repository/address";
import { type ForgeKind, forgeKinds, forgeNames, hostedForges } from "@/lib/core/repository/kinds";

const token = z
  .string()
  .trim()
  .min(1, "must not be empty")
  .max(4000)
  .regex(/^[\x21-\x7e]*$/, "must be the token alone, with no spaces or line breaks");

function faultOf(kind: ForgeKind, url: string): string | undefined {
  const address = URL.canParse(url) && /^https?:/i.test(url) ? parseAddress(url) : null;
  if (!address?.origin) return "must be an http or https address, such as https://github.com";
  const { username, password, search, hash, host } = new URL(url);
  if (username || password || search || hash) return "must be the address alone, with no user name, password or query";
  if (host === "api.github.com" || /\/(api\/v\d|_apis)\b/.test(new URL(url).pathname)) {
    return "must be the address that you open in a browser, not that of the API";
  }
  const actual = hostedForges.get(new URL(address.origin).host);
  if (actual && actual !== kind) return `is ${forgeNames[actual]}, so the kind must be ${actual}`;
  if (address.path.includes("_git") || (actual === "azure-devops" && address.path.length !== 1)) {
    return "must end with the organization or collection, as https://dev.azure.com/acme does";
  }
  return undefined;
}

export const newForge = z
  .object({
    kind: z.enum(forgeKinds),
    url: z.string().trim().max(2000).describe("Its web address. On Azure DevOps, that of the organization."),
    token: token.describe("Stored encrypted, and never given out."),
  })
  .superRefine(({ kind, url }, context) => {
    const message = faultOf(kind, url);
    if (message) context.addIssue({ code: "custom", path: ["url"], message });
  });
export type NewForge = z.infer<typeof newForge>;

/** The address cannot change, since the token would then go to a host that it was not made for. */
export const forgeChanges = z.strictObject({ token });

export function normalUrl(url: string): string {
  const address = parseAddress(url);
  return address ? formatAddress(address) : url;
}

export const forgeJson = z.object({
  id: z.string(),
  kind: z.enum(forgeKinds),
  url: z.string(),
  createdAt: z.iso.datetime(),
  pausedUntil: z.iso.datetime().nullable().describe("Set while a rate limit holds requests back."),
  waiting: z.int().describe("How many results have yet to reach it."),
  lastPublishedAt: z.iso.datetime().nullable(),
  lastFailure: z
    .object({ at: z.iso.datetime(), repository: z.string(), pullRequest: z.int().nullable(), message: z.string() })
    .nullable()
    .describe("The latest that has not since been put right."),
});
export type ForgeJson = z.infer<typeof forgeJson>;

export const forgeTestJson = z.object({
  ok: z.boolean(),
  account: z.string().nullable().describe("Whose token it is, if the forge says."),
  message: z.string(),
});
export type ForgeTestJson = z.infer<typeof forgeTestJson>;
