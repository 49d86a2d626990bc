import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { furnishApp, furnishDependency } from "./harness/furnish";
import { ADMIN_TOKEN, PASSWORD, projectRoot } from "./harness/installation";
import { type Receiver, startReceiver } from "./harness/receiver";
import {
  addressOf,
  bodyOf,
  type Credentials,
  isPage,
  type Need,
  placeholdersOf,
  type Route,
  routes,
  type Subjects,
  signInByFetch,
  spareTrust,
} from "./harness/routes";
import { type Statehouse, startStatehouse } from "./harness/statehouse";

const viewer: Need[] = ["nothing", "sign-in", "person", "own-token", "view", "view-all", "metrics"];
const reviewer: Need[] = [...viewer, "comment", "review", "submit"];
const operator: Need[] = [...reviewer, "operate", "confirm"];
const everything = [...new Set(routes.map(({ need }) => need))];

/** Written out by hand, so that it is not the product's own rule that judges the product. */
const allowed: Record<string, Need[]> = {
  "no sign-in": ["nothing"],
  "no role": ["nothing", "sign-in", "person"],
  viewer,
  reviewer,
  operator,
  admin: [...operator, "redact", "audit", "admin"],
  // No role, and the audit permission.
  auditor: [...viewer, "audit"],
  // An operator of one app, with the reveal permission.
  granted: [...operator.filter((need) => need !== "view-all" && need !== "metrics"), "reveal", "raw-file"],
  // Its role is admin, and its only scope is view.
  "view token": ["nothing", "sign-in", "view", "view-all"],
  "admin token": everything.filter((need) => !["person", "own-token", "review", "confirm"].includes(need)),
};

let statehouse: Statehouse;
let receiver: Receiver;
let own: Subjects;
let hidden: Subjects;
const callers: Record<string, Credentials> = { "no sign-in": {} };
const writes = routes.filter(({ method }) => method !== "GET");
const label = ({ method, path }: Route) => `${method} ${path}`;

async function call(route: Route, headers: Credentials, subjects = own) {
  const init = { method: route.method, headers, body: bodyOf(route, subjects), redirect: "manual" } as const;
  const response = await fetch(statehouse.url + addressOf(route, subjects), init);
  return { status: response.status, location: response.headers.get("location") ?? "", text: await response.text() };
}

async function addPerson(name: string, role: string | null, scopes: string[] = []): Promise<string> {
  const email = `${name.replace(" ", "-")}@example.com`;
  const { id } = await statehouse.api("/users", { body: { email, name, password: PASSWORD, role, scopes } });
  callers[name] = await signInByFetch(statehouse.url, email);
  return id;
}

test.describe.configure({ mode: "serial" });

test.beforeAll(async () => {
  [statehouse, receiver] = await Promise.all([startStatehouse(), startReceiver()]);
  const create = (path: string, body: object) => statehouse.api(path, { body });
  await Promise.all(["viewer", "reviewer", "operator", "admin"].map((role) => addPerson(role, role)));
  await addPerson("no role", null);
  await addPerson("auditor", null, ["audit"]);
  await create("/grants", { userId: await addPerson("granted", null, ["reveal"]), pattern: "shop*", role: "operator" });
  const { token } = await create("/tokens", { name: "reader", role: "admin", scopes: ["view"] });
  callers["view token"] = { authorization: `Bearer ${token}` };
  callers["admin token"] = { authorization: `Bearer ${ADMIN_TOKEN}` };
  own = {
    ...(await furnishApp(statehouse, "shop")),
    ...(await furnishDependency(statehouse, "shop")),
    receiver: receiver.url,
    userId: (await create("/users", { email: "spare@example.com", name: "Spare", role: "viewer" })).id,
    tokenId: (await create("/tokens", { name: "spare", scopes: ["view"] })).id,
    trustId: (await create("/trusted-repositories", spareTrust(1))).id,
    grantId: (await create("/grants", { group: "spare", pattern: "none", role: "viewer" })).id,
    groupId: (await create("/groups", { name: "unused" })).id,
    ownershipId: (await create("/owners", { pattern: "none", groups: ["unused"] })).id,
    forgeId: (await create("/forges", { kind: "gitea", url: receiver.url, token: "unused" })).id,
    webhookId: (await create("/webhooks", { url: receiver.url })).id,
  };
});
test.afterAll(async () => {
  receiver.close();
  await statehouse.stop();
});

test("the table holds every page, route and method, and there are no server actions beside them", () => {
  const found = ["LOCK", "UNLOCK"].map((method) => `${method} /api/backend/[[...name]]`);
  for (const folder of ["app", "components", "lib"]) {
    const files = readdirSync(join(projectRoot, folder), { recursive: true, encoding: "utf8" });
    for (const file of files.filter((name) => /\.[jt]sx?$/.test(name))) {
      const source = readFileSync(join(projectRoot, folder, file), "utf8");
      if (/^\s*["']use server["']/m.test(source)) found.push(`action in ${file}`);
      const [, directory, kind] = (folder === "app" && /^(.*)\/(page|route)\.\w+$/.exec(`/${file}`)) || [];
      const path = directory?.replace(/\/\(\w+\)/g, "") || "/";
      if (kind === "page") found.push(`GET ${path}`);
      if (kind !== "route") continue;
      const methods = source.match(/(?<=export (?:const|(?:async )?function) |export \{[^}]*)\b[A-Z]{3,7}\b/g);
      found.push(...(methods ?? ["unknown"]).map((method) => `${method} ${path}`));
    }
  }
  expect(routes.map(label).sort()).toEqual(found.sort());
});

test("an app outside someone's grants changes no list or count, and is answered as one that does not exist", async () => {
  // An export is itself an entry of the log, so it would differ from the one before it.
  const views = routes.filter(
    ({ method, need, path }) =>
      method === "GET" && allowed.granted!.includes(need) && need !== "raw-file" && !/\/(export|evidence)$/.test(path),
  );
  const seen = async () => {
    const answers: Subjects = {};
    for (const route of views) {
      const { text } = await call(route, callers.granted!);
      const words = isPage(route) ? text.replace(/<(script|time)\b.*?<\/\1>|<[^>]*>/gs, "") : text;
      // Sync's stamp, which tells pages to refresh, follows the time of each change.
      answers[label(route)] = words.replace(/\d{4}-\d\d-\d\d[T ][\d:.]+|"stamp":"[^"]*"/g, "");
    }
    return answers;
  };
  const before = await seen();
  hidden = await furnishApp(statehouse, "zebra", "shop");
  expect.soft(await seen()).toEqual(before);

  const ids = [
    "appId",
    "changeId",
    "versionId",
    "oldVersionId",
    "planId",
    "commentId",
    "rollbackId",
    "writeId",
    "anomalyId",
  ];
  const traces = new RegExp(["zebra", ...ids.map((name) => hidden[name])].join("|"), "i");
  const extras = [
    "/api/v1/audit/export?format=jsonl",
    "/api/v1/audit/choices?of=actor",
    "/api/v1/estate/inventory/uses?format=csv",
    "/api/v1/search?q=thing&history=true",
    "/api/v1/search/jump?q=zeb",
    "/api/v1/search?q=zeb",
  ];
  const lists = [
    ...routes.filter(({ method }) => method === "GET"),
    ...extras.map((path): Route => ({ method: "GET", path, need: "view" })),
  ];
  for (const route of lists)
    expect.soft(traces.exec((await call(route, callers.granted!)).text)?.[0], label(route)).toBeUndefined();
  expect((await call({ method: "GET", path: "/api/v1/search?q=zeb", need: "view" }, callers.viewer!)).text).toMatch(
    traces,
  );

  // One id at a time, since a visible app's address must not open a hidden app's version or comment.
  for (const name of [...ids, "sha256", "key"]) {
    const absent = name === "key" ? "nowhere.tfstate" : "0".repeat(hidden[name]!.length);
    for (const route of routes.filter((candidate) => placeholdersOf(candidate).includes(name))) {
      const answers = [];
      for (const id of [hidden[name]!, absent]) {
        const { status, text } = await call(route, callers.granted!, { ...own, [name]: id });
        const rest = text.replaceAll(id, "").replaceAll(id.replace(".tfstate", ""), "");
        answers.push({ status, trace: traces.exec(rest)?.[0], text: isPage(route) ? "" : rest });
      }
      expect.soft(answers[0], `${label(route)} with a hidden ${name}`).toEqual(answers[1]);
    }
  }
});

test("every write from another site is refused", async () => {
  const others: Credentials[] = [
    { origin: "https://other.example" },
    { origin: "null" },
    { "sec-fetch-site": "same-site" },
  ];
  for (const route of writes) {
    for (const from of others) {
      const { status, text } = await call(route, {
        ...callers[route.need === "backend" ? "admin token" : "admin"],
        ...from,
      });
      expect.soft(`${status} ${text}`, label(route)).toMatch(/^403 .*"cross-origin"/);
    }
  }
  const { items } = await statehouse.api("/audit?action=session.cross-origin&outcome=refused&limit=1000");
  expect(items).toContainEqual(expect.objectContaining({ actor: "admin@example.com", outcome: "refused" }));
  // By cookie, by token at the backend, and with no sign-in at /api/auth.
  expect(new Set(items.map(({ actor }: { actor: string }) => actor)).size).toBe(3);
});

test("a write with no sign-in is refused while its body is still unsent", async () => {
  for (const route of writes.filter(({ need }) => need !== "nothing")) {
    const headers = { "content-length": 50_000_000 };
    const sending = request(statehouse.url + addressOf(route, own), { method: route.method, headers, agent: false });
    sending.write("{");
    const [response] = await once(sending, "response");
    sending.on("error", () => {}).destroy();
    expect.soft(response.statusCode, label(route)).toBe(401);
  }
});

test("a token has a page in the log before it has done anything", async () => {
  const route = routes.find(({ path }) => path === "/audit/people/[actorId]")!;
  const subjects = { actorId: own.tokenId! };
  expect(await call(route, callers.admin!, subjects)).toMatchObject({
    status: 200,
    text: expect.stringContaining("spare"),
  });
  expect((await call(route, callers.granted!, subjects)).status).toBe(404);
});

test("each route lets in exactly those whom the table names", async () => {
  const faults: string[] = [];
  for (const route of routes) {
    const { need, path } = route;
    // With PostgreSQL, backups are taken by the command.
    const gives = path.endsWith("/backup") && statehouse.env.DATABASE_URL ? 400 : route.gives;
    let first = true;
    const early = new Map(
      route.method === "GET" ? Object.keys(allowed).map((name) => [name, call(route, callers[name]!)]) : [],
    );
    for (const [name, needs] of Object.entries(allowed)) {
      const headers = callers[name]!;
      let answer = await (early.get(name) ?? call(route, headers));
      if (path === "/settings" && answer.location === "/settings/people")
        answer = await call({ ...route, path: answer.location }, headers);
      const { status, location, text } = answer;
      let right: boolean;
      if (needs.includes(need)) {
        // After the first, a write may find its work done.
        const repeated = !first && route.method !== "GET" && [404, 409].includes(status);
        const signedIn = path === "/sign-in" && location === "/";
        right = repeated || signedIn || (gives ? status === gives : status < 300);
        first = false;
      } else if (isPage(route)) right = location.startsWith(name === "no sign-in" ? "/sign-in" : "/not-allowed");
      else if (name === "no sign-in" || (need === "backend" && headers.cookie)) right = status === 401;
      else right = status === 403;
      // What someone may not see at all may also be answered as absent.
      if (!right && !(name === "no role" && status === 404 && placeholdersOf(route).length > 0))
        faults.push(`${label(route)} as ${name}: ${status} ${location} ${isPage(route) ? "" : text.slice(0, 150)}`);
    }
  }
  expect(faults).toEqual([]);
});
