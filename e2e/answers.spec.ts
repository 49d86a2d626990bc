/** Real answers against the OpenAPI document that the same server gives, with no field to spare. */

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import * as z from "zod";
import { furnishApp, furnishDependency } from "./harness/furnish";
import { ADMIN_TOKEN, fixture, PASSWORD, projectRoot } from "./harness/installation";
import { type Mailpit, startMailpit } from "./harness/mailpit";
import { type Receiver, startReceiver } from "./harness/receiver";
import {
  addressOf,
  bodyOf,
  type Credentials,
  isPage,
  type Route,
  routes,
  type Subjects,
  signInByFetch,
  spareTrust,
} from "./harness/routes";
import { type Statehouse, startStatehouse } from "./harness/statehouse";

type Content = Record<string, { schema?: z.core.JSONSchema.JSONSchema }>;
type Operations = Record<string, { responses: Record<string, { content: Content }> }>;

let statehouse: Statehouse;
let receiver: Receiver;
let mailpit: Mailpit;
let person: Credentials;
let paths: Record<string, Operations>;
const answered = new Set<string>();

const documentedPath = ({ path }: Route) => path.replace("/api/v1", "").replace(/\[(\w+)\]/g, "{$1}");
const operationOf = (route: Route) =>
  isPage(route) ? undefined : paths[documentedPath(route)]?.[route.method.toLowerCase()];

/** The document leaves objects open, so that answers may gain fields. */
function closed(key: string, node: { type?: unknown } | null) {
  return key !== "properties" && node?.type === "object" ? { additionalProperties: false, ...node } : node;
}

async function check(route: Route, subjects: Subjects) {
  const name = `${route.method} ${documentedPath(route)}`;
  const byPerson = ["review", "confirm", "person", "own-token"].includes(route.need);
  const response = await fetch(statehouse.url + addressOf(route, subjects), {
    method: route.method,
    headers: byPerson ? person : { authorization: `Bearer ${ADMIN_TOKEN}` },
    body: bodyOf(route, subjects),
  });
  const text = await response.text();
  const type = response.headers.get("content-type")!.split(";")[0]!;
  const declared = operationOf(route)!.responses[response.status]?.content[type];
  expect(declared, `${name} answered ${response.status} ${type}: ${text.slice(0, 200)}`).toBeDefined();
  answered.add(`${name} ${response.status}`);
  if (type !== "application/json") return;
  const answer = JSON.parse(text);
  expect.soft(declared!.schema!.properties, `${name} has a shape`).toBeDefined();
  expect.soft(z.fromJSONSchema(declared!.schema!).safeParse(answer).error?.issues, name).toBeUndefined();
  return answer;
}

/** The row of the table whose method and path end like `"POST /apply"`, with changes. */
function row(ending: string, changes: Partial<Route> = {}): Route {
  const [method, end] = ending.split(" ");
  return {
    ...routes.find((route) => route.method === method && route.path.endsWith(end!) && operationOf(route))!,
    ...changes,
  };
}

test.beforeAll(async () => {
  mailpit = await startMailpit();
  [statehouse, receiver] = await Promise.all([startStatehouse(mailpit.env, { database: "embedded" }), startReceiver()]);
  ({ paths } = JSON.parse(await (await statehouse.fetch("/api/openapi.json")).text(), closed));
  const email = "operator@example.com";
  await statehouse.api("/users", { body: { email, name: "Operator", password: PASSWORD, role: "operator" } });
  person = await signInByFetch(statehouse.url, email);
});
test.afterAll(async () => {
  receiver.close();
  await statehouse.stop();
  await mailpit.stop();
});

async function checkSamples() {
  const filesIn = (folder: string) => readdirSync(join(projectRoot, "fixtures", folder)).sort();
  const samples = filesIn("plans").map((name) => ({
    name,
    states: filesIn(`plans/${name}`)
      .filter((file) => file.endsWith(".tfstate"))
      .reverse(),
  }));
  const stored = samples.filter(({ states }) => states.length > 0);
  for (const { name, states } of stored) {
    for (const file of states) await statehouse.store.put(`${name}.tfstate`, fixture(`plans/${name}/${file}`));
  }
  await statehouse.sync();
  for (const { name } of stored) {
    const appId = await statehouse.appId(`${name}.tfstate`);
    const { items: versions } = await check(row("GET /versions"), { appId });
    const plan = fixture(`plans/${name}/plan.json`).toString();
    const { id: planId } = await check(row("POST [appId]/plans"), { appId, plan });
    const subjects = { appId, planId, versionId: versions[0].id, oldVersionId: versions.at(-1).id };
    const views = ["[planId]", "[planId]/graph", "[appId]/graph", "[versionId]/outputs", "/resources"];
    if (versions.length > 1) views.push("[appId]/diff", "/rollback");
    for (const view of views) await check(row(`GET ${view}`), subjects);
  }
}

/** With no rule that asks for a second operator, it is done at once. */
async function checkRollback() {
  const appId = await statehouse.appId("basic-crud.tfstate");
  const [head, old] = (await statehouse.api(`/apps/${appId}/versions`)).items;
  await check(row("POST /rollback"), { appId, versionId: head.id, oldVersionId: old.id, name: "basic-crud" });
}

/** The table expects these to be refused, since they need an approved plan or a free lock. */
async function checkReviewAndApply() {
  const subjects = await furnishApp(statehouse, "gate");
  await check(row("POST /release"), subjects);
  for (const home of ["[planId]", "[changeSetId]"])
    await check(row(`POST ${home}/review-requests`, { body: { person: "operator@example.com" } }), subjects);
  await check(row("GET /me/notifications", { need: "person" }), {});
  await check(row("POST /mail/test"), {});
  const approve = row("POST [planId]/reviews", { body: { revision: 1, verdict: "approve" } });
  for (const route of [approve, row("GET /reviews"), row("DELETE /reviews"), approve]) await check(route, subjects);
  const approveSet = row("POST [changeSetId]/reviews");
  for (const route of [approveSet, row("DELETE [changeSetId]/reviews"), approveSet]) await check(route, subjects);
  const apply = row("POST /apply", { query: "backend=http&name={name}&serial=2&sha256={sha256}" });
  const { id: applyId } = await check(apply, subjects);
  for (const step of ["/heartbeat", "/progress", "/finish", "/confirm"])
    await check(row(`POST ${step}`), { ...subjects, applyId });
  await check(row("GET [planId]/progress"), subjects);
  await check(row("GET /versions"), subjects);
  const body = { format_version: "1.2", resource_changes: [] };
  const empty = await statehouse.api(`/apps/${subjects.appId}/plans?sha256=${subjects.sha256}`, { body });
  await check(row("POST /pass"), { ...subjects, planId: empty.id });
}

async function checkWaiver() {
  const subjects = await furnishApp(statehouse, "waived");
  const { items } = await statehouse.api("/users");
  const people = items.filter(({ name }: { name: string }) => name === "Operator").map(({ id }: { id: string }) => id);
  await statehouse.api("/owners", { body: { pattern: "waived", people } });
  for (const file of ["conftest.json", "infracost.json"]) {
    const report = fixture(`checks/reports/${file}`).toString();
    await check(row("POST /checks", { query: "revision=1&name=scan", upload: "report" }), { ...subjects, report });
  }
  for (const step of ["POST /waiver", "GET /checks", "GET [planId]", "GET [changeSetId]", "DELETE /waiver"])
    await check(row(step), { ...subjects, name: "scan" });
}

async function checkSignOff() {
  const subjects = await furnishApp(statehouse, "explained");
  for (const step of ["PUT /explanation", "POST /sign-off", "GET /explanation"]) await check(row(step), subjects);
}

async function checkDeletion() {
  await statehouse.store.put("lost.tfstate", fixture("plans/basic-crud/after.tfstate"));
  await statehouse.store.delete("lost.tfstate");
  await statehouse.sync();
  await check(row("POST /deletion"), { appId: await statehouse.appId("lost.tfstate"), name: "lost" });
}

async function checkDrift() {
  const subjects = { appId: await statehouse.appId("refresh-only.tfstate"), name: "drift" };
  await check(row("POST [appId]/drift"), {
    ...subjects,
    plan: fixture("estate/shop-prod/plans/pending-1.plan.json").toString(),
  });
  const [{ id: attributeId }] = (await check(row("GET /drift"), subjects)).attributes;
  const body = { attribute: attributeId, reason: "For now", until: new Date(Date.now() + 86_400_000).toISOString() };
  await check(row("POST /acceptances", { body }), subjects);
  for (const step of ["GET /drift", "DELETE [attributeId]"]) await check(row(step), { ...subjects, attributeId });
}

async function checkRecovery() {
  const subjects = await furnishApp(statehouse, "refused");
  await check(row("POST /release"), subjects);
  const { head } = await check(row("GET [writeId]"), subjects);
  await check(
    row("POST /recover", { body: { way: "replace", expectedHead: head.stamp, reason: "lost", forget: true } }),
    subjects,
  );
}

async function checkPersonalToken() {
  const { id: ownTokenId } = await check(row("POST /me/tokens"), {});
  await check(row("DELETE [ownTokenId]"), { ownTokenId });
}

async function checkTable() {
  const create = async (path: string, body: object): Promise<string> => (await statehouse.api(path, { body })).id;
  const subjects = {
    ...(await furnishApp(statehouse, "shop", "gate")),
    ...(await furnishDependency(statehouse, "shop")),
    otherAppId: await statehouse.appId("gate.tfstate"),
    receiver: receiver.url,
    userId: await create("/users", { email: "spare@example.com", name: "Spare", role: "viewer" }),
    tokenId: await create("/tokens", { name: "spare", scopes: ["view"] }),
    trustId: await create("/trusted-repositories", spareTrust(1)),
    grantId: await create("/grants", { group: "spare", pattern: "none", role: "viewer" }),
    groupId: await create("/groups", { name: "unused" }),
    ownershipId: await create("/owners", { pattern: "none", groups: ["unused"] }),
    forgeId: await create("/forges", { kind: "gitea", url: receiver.url, token: "unused" }),
    webhookId: await create("/webhooks", { url: receiver.url }),
  };
  const { id: deliveryId } = await check(row("POST [webhookId]/test"), subjects);
  await check(row("POST [deliveryId]/retry"), { ...subjects, deliveryId });
  for (const route of routes) if (operationOf(route) && !route.gives) await check(route, subjects);
}

test("every documented route answers in its declared shape, with no other field", async () => {
  test.slow();
  await checkSamples();
  await checkRollback();
  await checkReviewAndApply();
  await checkWaiver();
  await checkSignOff();
  await checkDeletion();
  await checkDrift();
  await checkRecovery();
  await checkPersonalToken();
  await checkTable();
  const documented = Object.entries(paths).flatMap(([path, operations]) =>
    Object.entries(operations).flatMap(([method, { responses }]) =>
      Object.keys(responses)
        .filter((status) => status !== "default")
        .map((status) => `${method.toUpperCase()} ${path} ${status}`),
    ),
  );
  expect([...answered].sort()).toEqual(documented.sort());
});
