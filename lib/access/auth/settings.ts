import type { BlockList } from "node:net";
import * as z from "zod";
import { highestRole, type Role, roles } from "@/lib/core/permissions/access";
import { isLoopbackHost, parseProxies } from "@/lib/platform/http/forwarded";
import { parseVariables, type Settings } from "@/lib/platform/settings/settings";
import { everyoneRefusal, groupsClaimOf } from "./oidc-issuers";
import type { User } from "./tables";

export interface OidcSettings {
  issuer: string;
  clientId: string;
  clientSecret?: string;
  /** What the sign-in button calls the provider. */
  name: string;
  scopes: string[];
  groupsClaim: string;
  roles: { group: string; role: Role; auditor?: true }[];
}

export interface AuthSettings {
  passwords: boolean;
  /** Unset, it depends on how the person signed in. */
  sessionHours?: number;
  trustedProxies: BlockList;
  oidc?: OidcSettings;
}

/** Everyone who signs in through the provider is in this group. */
export const EVERYONE = "*";

const variables = z.object({
  STATEHOUSE_PASSWORDS: z.enum(["on", "off"], "must be on or off").default("on"),
  STATEHOUSE_SESSION_HOURS: z.coerce.number("must be a number of hours").positive().max(8760).optional(),
  STATEHOUSE_TRUSTED_PROXIES: z.string().default(""),
  STATEHOUSE_OIDC_ISSUER: z
    .url({ protocol: /^https?$/, error: "must be an address such as https://id.example.com" })
    .optional(),
  STATEHOUSE_OIDC_CLIENT_ID: z.string().optional(),
  STATEHOUSE_OIDC_CLIENT_SECRET: z.string().optional(),
  STATEHOUSE_OIDC_NAME: z.string().default("single sign-on"),
  STATEHOUSE_OIDC_SCOPES: z.string().default("openid email profile"),
  STATEHOUSE_OIDC_GROUPS_CLAIM: z.string().default("groups"),
  STATEHOUSE_OIDC_ROLES: z.string().default(""),
});

/** A group's name may itself hold `=` and `,`, as an LDAP name does, so a pair ends only at `=<role>`. */
function parseRoles(text: string): OidcSettings["roles"] {
  const pair = new RegExp(`\\s*(.+?)\\s*=\\s*(${roles.join("|")}|auditor)\\s*(?:,|$)`, "gy");
  const pairs = [...text.matchAll(pair)];
  const mistyped = pairs.some(([, group = ""]) => /[=,]/.test(group) && !/^(cn|ou)=/i.test(group));
  if (mistyped || text.replace(pair, "").trim()) {
    throw new Error(
      `STATEHOUSE_OIDC_ROLES: must look like platform=admin,developers=reviewer. The roles are ${roles.join(", ")}, and auditor gives the audit permission.`,
    );
  }
  return pairs.map(([, group = "", role]) =>
    role === "auditor" ? { group, role: "viewer", auditor: true } : { group, role: role as Role },
  );
}

function readOidc(settings: Settings, set: z.infer<typeof variables>): OidcSettings | undefined {
  const { STATEHOUSE_OIDC_ISSUER: issuer, STATEHOUSE_OIDC_CLIENT_ID: clientId } = set;
  if (!issuer && !clientId) return undefined;
  if (!issuer || !clientId)
    throw new Error("Single sign-on needs both STATEHOUSE_OIDC_ISSUER and STATEHOUSE_OIDC_CLIENT_ID.");
  if (!issuer.startsWith("https:") && !isLoopbackHost(new URL(issuer).host))
    throw new Error("STATEHOUSE_OIDC_ISSUER: must start with https://, unless the provider is on this machine.");
  if (!settings.urlConfigured)
    throw new Error("Single sign-on needs STATEHOUSE_URL, the address that the provider sends people back to.");
  const oidc = {
    issuer: issuer.replace(/\/(\.well-known\/openid-configuration)?$/, ""),
    clientId,
    clientSecret: set.STATEHOUSE_OIDC_CLIENT_SECRET,
    name: set.STATEHOUSE_OIDC_NAME,
    scopes: set.STATEHOUSE_OIDC_SCOPES.split(/[\s,]+/).filter(Boolean),
    groupsClaim: groupsClaimOf(issuer, set.STATEHOUSE_OIDC_GROUPS_CLAIM),
    roles: parseRoles(set.STATEHOUSE_OIDC_ROLES),
  };
  const refusal = oidc.roles.some(({ group }) => group === EVERYONE) && everyoneRefusal(oidc);
  if (refusal) throw new Error(`STATEHOUSE_OIDC_ROLES: ${refusal}`);
  return oidc;
}

/** Throws one line that names the variable to fix. */
export function checkAuthSettings(settings: Settings): AuthSettings {
  const set = parseVariables(variables, settings.env);
  const oidc = readOidc(settings, set);
  const passwords = set.STATEHOUSE_PASSWORDS === "on";
  if (!passwords && !oidc)
    throw new Error("STATEHOUSE_PASSWORDS=off leaves no way to sign in. Set STATEHOUSE_OIDC_ISSUER first.");
  return {
    passwords,
    sessionHours: set.STATEHOUSE_SESSION_HOURS,
    trustedProxies: parseProxies(set.STATEHOUSE_TRUSTED_PROXIES),
    oidc,
  };
}

const checked = new WeakMap<Settings, AuthSettings>();

export function authSettings(settings: Settings): AuthSettings {
  const known = checked.get(settings) ?? checkAuthSettings(settings);
  checked.set(settings, known);
  return known;
}

/** What the identity provider last said counts only while there is one. */
export function providedGroups(settings: Settings, { groups }: Pick<User, "groups">): string[] {
  return authSettings(settings).oidc ? groups : [];
}

/** Those whose grants count. One to `*` may date from another provider, or from before it was refused. */
export function grantedGroups(settings: Settings, groups: string[]): string[] {
  const { oidc } = authSettings(settings);
  return oidc && everyoneRefusal(oidc) ? groups.filter((group) => group !== EVERYONE) : groups;
}

/** The highest of the role that an admin gave and those that the identity provider's groups bring. */
export function roleOf(settings: Settings, { role, groups }: Pick<User, "role" | "groups">): Role | null {
  const mapped = authSettings(settings).oidc?.roles.filter(({ group }) => groups.includes(group)) ?? [];
  return highestRole([role, ...mapped.map((mapping) => mapping.role)]);
}

export function auditsByProvider(settings: Settings, groups: string[]): boolean {
  return authSettings(settings).oidc?.roles.some(({ group, auditor }) => auditor && groups.includes(group)) ?? false;
}
