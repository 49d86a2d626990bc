/** Every route and page, with what it takes to use it. `{name}` and `[name]` are filled from a test's subjects. */
import { PASSWORD } from "./installation";

export type Need =
  | "nothing"
  | "sign-in"
  | "person"
  | "own-token"
  | "view"
  | "view-all"
  | "comment"
  | "author"
  | "redact"
  | "review"
  | "submit"
  | "operate"
  | "confirm"
  | "reveal"
  | "metrics"
  | "raw-file"
  | "write-state"
  | "backend"
  | "audit"
  | "admin";

export interface Route {
  method: string;
  /** As its folder under app/ is named. */
  path: string;
  need: Need;
  query?: string;
  body?: object;
  /** The subject that is sent as the raw body. */
  upload?: string;
  /** What the first caller who is let in gets, where that is not a success. */
  gives?: number;
}

type Row = [route: string, need: Need, rest?: Pick<Route, "body" | "upload" | "gives">];

const APP = "/api/v1/apps/[appId]";
const VERSION = `${APP}/versions/[versionId]`;
const EXPLANATION = `${APP}/changes/[changeId]/explanation`;
const PLAN = "/api/v1/plans/[planId]";
const SET = "/api/v1/change-sets/[changeSetId]";
/** A fixed period, so that a chart does not move with the clock. */
const always = "from=2020-01-01T00:00:00Z&to=2060-01-01T00:00:00Z";
const reason = "{name} needs it";
const everyMethod = (path: string, need: Need): Row[] =>
  ["GET", "POST", "PUT", "PATCH", "DELETE"].map((method) => [`${method} ${path}`, need, { gives: 404 }]);
const reads = (need: Need, ...paths: string[]): Row[] => paths.map((path) => [`GET ${path}`, need]);
const under = (start: string, ...ends: string[]): string[] => ends.map((end) => start + end);

/** No job ever signs in with it, so its issuer is never asked. */
export const spareTrust = (repositoryId: number): object => ({
  service: "gitlab",
  issuer: "http://127.0.0.1:1",
  repositoryId,
  name: "spare",
  pattern: "none",
  scopes: ["view"],
});

const pages: Row[] = [
  ...reads("nothing", "/sign-in", "/invitation", "/reset", "/set-up"),
  ...reads("sign-in", "/account", "/not-allowed", "/notifications"),
  ...reads("view", "/", "/plans", `/timeline?${always}`, "/locks", "/search?q=thing"),
  ...reads("view", ...under("/audit", "", "/report", "/people/[actorId]")),
  ...reads("view", ...under("/estate", "", "/anomalies", "/outputs", "/compare?a={appId}&b={otherAppId}")),
  ...reads("view", ...under("/apps/[appId]", "", "/audit", "/diff", "/graph", "/history", "/outputs", "/plans")),
  ...reads("view", ...under("/apps/[appId]", "/resource?resource={address}", "/rollback?to={oldVersionId}")),
  ...reads("view", "/apps/[appId]/drift"),
  ...reads("view", ...under("/plans/[planId]", "", "/graph", "/compare?against={planId}")),
  ...reads("view", "/change-sets/[changeSetId]"),
  ...reads("operate", ...under("/refused-writes", "", "/[writeId]")),
  ...reads(
    "audit",
    ...under("/settings", "", "/access", "/approvals", "/people", "/tokens", "/ci", "/groups", "/owners"),
  ),
  ...reads("admin", ...under("/settings", "/forges", "/mail", "/masking", "/start", "/system", "/webhooks")),
];

/** Writes come after reads, in an order in which each can succeed. */
const api: Row[] = [
  ...reads("nothing", "/api/health", "/api/ready", "/api/openapi.json"),
  ...reads("nothing", ...under("/api/client/statehouse.mjs", "", ".sha256")),
  ...reads("sign-in", "/api/v1/me"),
  ...reads("person", "/api/v1/me/tokens", "/api/v1/me/mail"),
  ...reads("sign-in", ...under("/api/v1/me/notifications", "", "/count")),
  ...reads("view", `${PLAN}/review-requests`, `${SET}/review-requests`),
  ...reads("review", `${PLAN}/people?for=mention`, `${SET}/people?for=review`),
  ...reads("admin", "/api/v1/mail"),
  ...reads("audit", "/api/v1/trusted-repositories", "/api/v1/users/[userId]"),
  ...reads("metrics", "/api/metrics"),
  ...reads("view", ...under("/api/v1", "/apps", "/sync", "/locks", "/plans", "/plans/activity", "/rollbacks")),
  ...reads("view", "/api/v1/dependencies", EXPLANATION),
  ...reads(
    "view",
    ...under("/api/v1", "/timeline", `/timeline/activity?${always}`, "/search?q=thing", "/search/jump?q=a"),
  ),
  ...reads(
    "view",
    ...under("/api/v1/audit", "", "/export", "/report", "/report/export", "/evidence", "/choices?of=app"),
  ),
  ...reads("view", ...under("/api/v1/estate", "/anomalies", "/inventory", "/inventory/uses", "/outputs")),
  ...reads("view", ...under("/api/v1/estate/compare", "?a={appId}&b={otherAppId}", "/view?a={otherAppId}&b={appId}")),
  ...reads("view", ...under(APP, "", "/diff", "/diff/view", "/graph", "/plans", "/profile", "/versions")),
  ...reads("view", ...under(`${APP}/drift`, "", "/changes", "/view")),
  ...reads("view", ...under(`${APP}/resource`, "/blame?resource={address}", "/history?resource={address}")),
  ...reads("view", `${APP}/rollback/view?from={versionId}&to={oldVersionId}&address={address}`),
  ...reads("view", `${APP}/rollback?to={oldVersionId}`, "/api/v1/rollbacks/[rollbackId]"),
  ...reads("view", ...under(VERSION, "/outline", "/outputs", "/resources", "/value", "/resource?key={address}")),
  ...reads("view", ...under(PLAN, "", "/comments", "/discussion", "/graph", "/reviews", "/revisions", "/timeline")),
  ...reads("view", ...under(PLAN, "/checks", "/summary", "/view", "/diff?against={planId}")),
  ...reads("view", `${PLAN}/progress`, `${SET}/progress`),
  ...reads("view", ...under(SET, "", "/comments", "/discussion")),
  ...reads("view", ...under("/api/v1/applies", "/clearance?sha256={sha256}", "/versions/[versionId]")),
  ...reads("submit", "/api/v1/applies/backend?name=new"),
  ...reads("operate", ...under("/api/v1/refused-writes", "", "/[writeId]", "/[writeId]/view")),
  ...reads("raw-file", "/api/v1/refused-writes/[writeId]/download"),
  ...reads("backend", "/api/backend/[[...name]]"),
  ...reads("audit", ...under("/api/v1", "/approval-rules", "/grants", "/groups", "/owners", "/tokens", "/users")),
  ...reads("admin", ...under("/api/v1", "/system", "/webhooks")),
  ...reads("admin", "/api/v1/forges", "/api/v1/webhooks/[webhookId]/deliveries"),
  ...reads("admin", "/api/v1/masking", "/api/v1/masking/progress"),
  ...everyMethod("/api/v1/[...rest]", "sign-in"),
  ...everyMethod("/api/auth/[...all]", "nothing"),
  ["GET /api/auth/callback/oidc", "nothing", { gives: 404 }],
  ["POST /api/auth/sign-in/sso", "nothing", { gives: 404 }],
  ["POST /api/auth/sign-in/demo", "nothing", { gives: 404 }],
  ["POST /api/auth/sign-in/link", "nothing", { gives: 400 }],
  ["POST /api/auth/sign-in/ci", "nothing", { gives: 400 }],
  ["POST /api/auth/sign-in/email", "nothing", { body: { email: "viewer@example.com", password: PASSWORD } }],
  ["POST /api/v1/me/password", "person", { body: { currentPassword: PASSWORD, newPassword: PASSWORD } }],
  ["PUT /api/v1/me/mail", "person", { body: { kinds: ["mention"] } }],
  ["PATCH /api/v1/me/notifications", "sign-in", { body: { ids: [] } }],
  ...[PLAN, SET].flatMap((home): Row[] => [
    [`POST ${home}/review-requests`, "comment", { body: { group: "nobody" }, gives: 400 }],
    [`DELETE ${home}/review-requests?group=nobody`, "comment"],
    [`POST ${home}/discussion`, "view", { body: { known: [] } }],
  ]),
  ["POST /api/v1/mail/test", "admin", { body: { to: "spare@example.com" }, gives: 409 }],
  ["DELETE /api/v1/me/sessions", "person"],
  ["POST /api/v1/me/tokens", "own-token", { body: { name: "laptop", scopes: ["view"] } }],
  ["DELETE /api/v1/me/tokens/[ownTokenId]", "person", { gives: 404 }],
  ["POST /api/v1/sync", "view"],
  ["POST /api/v1/audit/verify", "view-all"],
  [`POST ${EXPLANATION}/sign-off`, "review", { body: { revision: 1 }, gives: 409 }],
  [`PUT ${EXPLANATION}`, "comment", { body: { reason, ticket: "OPS-1" } }],
  [`PUT ${APP}/pin`, "view"],
  [`DELETE ${APP}/pin`, "view"],
  [`POST ${APP}/deletion`, "operate", { body: { reason }, gives: 409 }],
  [`POST ${VERSION}/reveal`, "reveal", { body: { address: "{address}", path: ["password"], reason } }],
  [`POST ${VERSION}/download`, "reveal", { body: { reason } }],
  ["POST /api/v1/estate/anomalies/dismissals", "comment", { body: { ids: ["{anomalyId}"] } }],
  [`POST ${APP}/plans`, "submit", { upload: "plan" }],
  ["POST /api/v1/plans?key={key}", "submit", { upload: "plan" }],
  [`POST ${APP}/drift`, "submit", { upload: "plan" }],
  ["POST /api/v1/drift?key={key}", "submit", { upload: "plan" }],
  [`PATCH ${APP}/drift`, "operate", { body: { everyHours: 24 } }],
  [`POST ${APP}/drift/acceptances`, "review", { body: { attribute: "none", reason, until: "2020-01-01" }, gives: 400 }],
  [`DELETE ${APP}/drift/acceptances/[attributeId]`, "review", { gives: 404 }],
  // Before the revisions, whose uploaders become authors of the plan.
  [`POST ${PLAN}/timeline/[entryId]/redact`, "redact"],
  [`POST ${PLAN}/revisions`, "submit", { upload: "plan" }],
  [`POST ${PLAN}/checks?revision=999`, "submit", { body: { runs: [] }, gives: 409 }],
  [`POST ${PLAN}/checks/[name]/waiver`, "review", { body: { revision: 1, reason }, gives: 404 }],
  [`DELETE ${PLAN}/checks/[name]/waiver`, "review", { gives: 404 }],
  [`PATCH ${PLAN}`, "submit", { body: { description: reason } }],
  [`PUT ${PLAN}/viewed`, "view", { body: { revision: 1, keys: ["{plannedAddress}"], viewed: true } }],
  [`POST ${PLAN}/comments`, "comment", { body: { body: reason } }],
  [`PATCH ${PLAN}/comments/[commentId]`, "author", { body: { body: reason } }],
  [`POST ${PLAN}/comments/[commentId]/resolve`, "comment"],
  [`POST ${PLAN}/comments/[commentId]/reopen`, "comment"],
  [`POST ${PLAN}/comments/[commentId]/redact`, "redact"],
  [`POST ${PLAN}/reviews`, "review", { body: { revision: 1, verdict: "request-changes" }, gives: 409 }],
  [`DELETE ${PLAN}/reviews`, "review", { gives: 409 }],
  [
    `POST ${SET}/reviews`,
    "review",
    { body: { verdict: "approve", plans: [{ id: "{planId}", revision: 1 }] }, gives: 409 },
  ],
  [`DELETE ${SET}/reviews`, "review", { gives: 409 }],
  [`POST ${SET}/comments`, "comment", { body: { body: reason } }],
  [`PATCH ${SET}/comments/[setCommentId]`, "author", { body: { body: reason } }],
  [`POST ${SET}/comments/[setCommentId]/resolve`, "comment"],
  [`POST ${SET}/comments/[setCommentId]/reopen`, "comment"],
  [`POST ${SET}/comments/[setCommentId]/redact`, "redact"],
  ["POST /api/v1/change-sets", "submit", { body: { ref: "of the table", complete: true } }],
  [`POST ${PLAN}/pass`, "operate", { body: { sha256: "{sha256}" }, gives: 409 }],
  [`POST ${PLAN}/apply?backend=local&serial=2&sha256={sha256}`, "operate", { upload: "plan", gives: 409 }],
  ["POST /api/v1/applies/[applyId]/heartbeat", "sign-in", { gives: 404 }],
  ["POST /api/v1/applies/[applyId]/progress", "sign-in", { body: { sequence: 1, states: "r" }, gives: 404 }],
  ["POST /api/v1/applies/[applyId]/finish", "sign-in", { body: { exitCode: 0 }, gives: 404 }],
  [`POST ${PLAN}/close`, "submit"],
  [`POST ${PLAN}/reopen`, "submit"],
  ["POST /api/v1/locks/release", "operate", { body: { app: "{appId}", id: "held", reason } }],
  ["POST /api/v1/rollbacks/[rollbackId]/cancel", "operate"],
  ["POST /api/v1/rollbacks/[rollbackId]/confirm", "confirm", { gives: 409 }],
  [`POST ${APP}/rollback`, "operate", { body: { to: "{oldVersionId}", expectedHead: "{versionId}", reason } }],
  [
    "POST /api/v1/refused-writes/[writeId]/recover",
    "operate",
    { body: { way: "replace", expectedHead: "moved", reason }, gives: 409 },
  ],
  ["POST /api/v1/refused-writes/[writeId]/dismiss", "operate"],
  ["POST /api/v1/imports?name={name}-imported", "write-state", { upload: "packed" }],
  ["POST /api/backend/[[...name]]", "backend", { upload: "state" }],
  ["PUT /api/backend/[[...name]]", "backend", { upload: "state" }],
  ["LOCK /api/backend/[[...name]]", "backend", { body: { ID: "again" } }],
  ["UNLOCK /api/backend/[[...name]]", "backend", { body: { ID: "again" } }],
  ["DELETE /api/backend/[[...name]]", "backend"],
  ["POST /api/v1/approval-rules", "admin", { body: { pattern: "none" } }],
  ["PUT /api/v1/approval-rules/[ruleId]", "admin", { body: { pattern: "other" } }],
  ["PATCH /api/v1/approval-rules/[ruleId]", "admin", { body: { approvals: 2 } }],
  ["DELETE /api/v1/approval-rules/[ruleId]", "admin"],
  ["POST /api/v1/masking/secrets/preview", "admin", { body: { value: "plum-Orchard-4471" } }],
  ["POST /api/v1/masking/secrets", "admin", { body: { app: "{appId}", value: "plum-Orchard-4471" } }],
  ["POST /api/v1/masking/rules", "admin", { body: { kind: "mask", app: "{appId}", resource: "none.a", path: "b" } }],
  ["DELETE /api/v1/masking/rules/[maskingRuleId]", "admin"],
  ["POST /api/v1/masking/schemas", "admin", { upload: "schema" }],
  ["DELETE /api/v1/masking/schemas/[schemaId]", "admin"],
  ["DELETE /api/v1/dependencies/[dependencyId]", "admin"],
  ["POST /api/v1/dependencies", "admin", { body: { app: "{appId}", after: "{otherAppId}" } }],
  [`PATCH ${APP}/profile`, "admin", { body: { description: reason } }],
  ["POST /api/v1/owners", "admin", { body: { pattern: "another", people: ["{userId}"] } }],
  ["PATCH /api/v1/owners/[ownershipId]", "admin", { body: { pattern: "other" } }],
  ["DELETE /api/v1/owners/[ownershipId]", "admin"],
  ["POST /api/v1/groups", "admin", { body: { name: "another" } }],
  ["PATCH /api/v1/groups/[groupId]", "admin", { body: { members: ["{userId}"] } }],
  ["DELETE /api/v1/groups/[groupId]", "admin"],
  ["POST /api/v1/grants", "admin", { body: { group: "team", pattern: "none", role: "viewer" } }],
  ["DELETE /api/v1/grants/[grantId]", "admin"],
  ["POST /api/v1/tokens", "admin", { body: { name: "another", scopes: ["view"] } }],
  ["DELETE /api/v1/tokens/[tokenId]", "admin"],
  ["POST /api/v1/trusted-repositories", "admin", { body: spareTrust(2) }],
  ["PATCH /api/v1/trusted-repositories/[trustId]", "admin", { body: { applyRef: "main" } }],
  ["DELETE /api/v1/trusted-repositories/[trustId]", "admin"],
  ["POST /api/v1/users", "admin", { body: { email: "new@example.com", name: "New", role: "viewer" } }],
  ["PATCH /api/v1/users/[userId]", "admin", { body: { role: "reviewer" } }],
  ["POST /api/v1/users/[userId]/aliases", "admin", { body: { alias: "github.com/spare" } }],
  ["POST /api/v1/users/[userId]/reset", "admin"],
  ["POST /api/v1/forges", "admin", { body: { kind: "gitea", url: "{receiver}/second", token: "unused" } }],
  ["POST /api/v1/forges/[forgeId]/test", "admin"],
  ["PATCH /api/v1/forges/[forgeId]", "admin", { body: { token: "unused" } }],
  ["DELETE /api/v1/forges/[forgeId]", "admin"],
  ["POST /api/v1/webhooks", "admin", { body: { url: "{receiver}" } }],
  ["POST /api/v1/webhooks/[webhookId]/test", "admin"],
  ["POST /api/v1/webhooks/[webhookId]/deliveries/[deliveryId]/retry", "admin", { gives: 404 }],
  ["PATCH /api/v1/webhooks/[webhookId]", "admin", { body: { enabled: false } }],
  ["DELETE /api/v1/webhooks/[webhookId]", "admin"],
  ["POST /api/v1/system/backup", "admin"],
  ["POST /api/v1/system/rebuild", "admin"],
  ["POST /api/auth/sign-out", "nothing"],
];

export const routes: Route[] = [...pages, ...api].map(([route, need, rest]) => {
  const [method = "", path = "", query] = route.split(/[ ?]/);
  return { method, path, query, need, ...rest };
});

export const isPage = ({ path }: Route): boolean => !path.startsWith("/api/");

export type Subjects = Record<string, string>;
export type Credentials = Record<string, string>;

const PLACEHOLDER = /\{(\w+)\}|\[+\.*(\w+)\]+/g;

export function placeholdersOf({ path, query = "", body = {} }: Route): string[] {
  return [...(path + query + JSON.stringify(body)).matchAll(PLACEHOLDER)].map((match) => match[1] ?? match[2]!);
}

export function addressOf({ path, query }: Route, subjects: Subjects): string {
  const address = query ? `${path}?${query}` : path;
  return address.replace(PLACEHOLDER, (_, a, b) => encodeURIComponent(subjects[a ?? b] ?? "missing"));
}

export function bodyOf({ body, upload }: Route, subjects: Subjects): string | undefined {
  if (upload) return subjects[upload];
  return body && JSON.stringify(body).replace(/\{(\w+)\}/g, (_, name) => JSON.stringify(subjects[name]).slice(1, -1));
}

export async function signInByFetch(url: string, email: string): Promise<Credentials> {
  const body = JSON.stringify({ email, password: PASSWORD });
  const response = await fetch(`${url}/api/auth/sign-in/email`, { method: "POST", body });
  if (!response.ok) throw new Error(`${email} could not sign in: ${await response.text()}`);
  return { cookie: response.headers.getSetCookie()[0]!.split(";")[0]! };
}
