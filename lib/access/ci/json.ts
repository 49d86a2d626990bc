import * as z from "zod";
import { appPattern, label } from "@/lib/access/auth/schemas";
import { ciServices, jobScopes } from "@/lib/core/permissions/ci-services";
import { expectedField } from "@/lib/platform/http/edit";

/** Whoever could change the keys on their way here could sign in as any job. */
function isSafeIssuer(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname, username, password, search, hash } = new URL(text);
  const onThisMachine = ["localhost", "127.0.0.1", "[::1]"].includes(hostname);
  return (
    (protocol === "https:" || (protocol === "http:" && onThisMachine)) && !(username || password || search || hash)
  );
}

const issuer = label(500)
  .refine(isSafeIssuer, "must be an https address, with no password or query")
  .overwrite((text) => (URL.canParse(text) ? new URL(text).href.replace(/\/+$/, "") : text));

const editable = {
  name: label(200).describe("What to call it here, such as `acme/infra`. Only its id decides what is trusted."),
  pattern: appPattern,
  scopes: z.array(z.enum(jobScopes)).min(1, "choose at least one"),
  applyRef: label(500)
    .regex(/^[^\s*?]+$/, "must be one branch, such as main, or one full ref, such as refs/tags/live")
    .nullable()
    .describe("The only branch, or full ref, whose jobs may apply. With null, any may."),
};

const NOT_AN_ID = "must be the repository's number, not its name";

export const newTrust = z.strictObject({
  service: z.enum(ciServices),
  issuer: issuer.optional().describe("By default that of github.com or gitlab.com."),
  repositoryId: z
    .union(
      [
        z.int().positive(NOT_AN_ID),
        z
          .string()
          .trim()
          .regex(/^[1-9]\d{0,19}$/, NOT_AN_ID),
      ],
      NOT_AN_ID,
    )
    .describe("GitHub's `repository_id`, or GitLab's `project_id`."),
  ...editable,
  applyRef: editable.applyRef.optional(),
});

export const trustChanges = z.strictObject({ ...editable, ...expectedField(editable) }).partial();

export const trustJson = z.object({
  id: z.string(),
  service: z.enum(ciServices),
  issuer: z.string(),
  repositoryId: z.string(),
  name: z.string(),
  pattern: z.string(),
  scopes: z.array(z.enum(jobScopes)),
  applyRef: z.string().nullable(),
  createdBy: z.string(),
  createdAt: z.string(),
  lastUsedAt: z.string().nullable(),
});

export type NewTrust = z.infer<typeof newTrust>;
export type TrustChanges = z.infer<typeof trustChanges>;
export type TrustJson = z.infer<typeof trustJson>;
