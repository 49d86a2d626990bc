import { createHmac } from "node:crypto";
import { sql } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { testDatabase } from "@/e2e/harness/installation";
import { startReceiver } from "@/e2e/harness/receiver";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { waitFor } from "@/e2e/harness/tools";
import { auditEntries } from "@/lib/access/audit/tables";
import { RETRY_SECONDS } from "./deliver";
import { type Notification, notify } from "./queue";
import { deliveries, webhooks } from "./tables";
import { changeWebhook, createWebhook, listWebhooks, newWebhook, recentDeliveries, testWebhook } from "./webhooks";

let app: TestRuntime;
beforeAll(async () => {
  app = await startRuntime();
});
afterAll(() => app?.close());

function notice(name: string, changes: Partial<Notification> = {}): Notification {
  return {
    event: "applied",
    app: { id: name, key: `${name}.tfstate`, name },
    text: "Done",
    path: "/plans/1",
    ...changes,
  };
}

async function announce(...args: Parameters<typeof notice>) {
  await app.runtime.db.transaction((tx) => notify(tx, notice(...args)));
  app.runtime.jobs.wake("notifications");
}

function settled(id: string) {
  return waitFor("the deliveries to end", async () => {
    app.runtime.jobs.wake("notifications");
    const recent = await recentDeliveries(app.admin, id);
    return recent.every(({ state }) => state !== "queued") && recent;
  });
}

test("a JSON delivery is signed over its timestamp and body, and its address and secret are kept sealed", async () => {
  const receiver = await startReceiver();
  const { id, secret } = await createWebhook(app.admin, { url: `${receiver.url}/private-path`, appPattern: "signed" });
  await announce("signed", { data: { revision: 2 } });
  await settled(id);
  const { path, headers, body } = receiver.requests[0]!;
  const signature = createHmac("sha256", secret).update(`${headers["x-statehouse-timestamp"]}.${body}`).digest("hex");
  expect([path, headers["x-statehouse-signature"]]).toEqual(["/private-path", `sha256=${signature}`]);
  expect(JSON.parse(body)).toMatchObject({
    id: headers["x-statehouse-delivery"],
    event: "applied",
    app: { key: "signed.tfstate" },
    url: `${app.runtime.settings.url}/plans/1`,
    data: { revision: 2 },
  });
  const { db } = app.runtime;
  const kept = JSON.stringify([
    await db.select().from(webhooks),
    await db.select().from(auditEntries),
    await listWebhooks(app.admin),
  ]);
  for (const hidden of ["private-path", secret]) expect(kept).not.toContain(hidden);
});

test("only the chosen events and apps are sent, not while paused, and not for an act that is undone", async () => {
  const receiver = await startReceiver();
  const { id } = await createWebhook(app.admin, { url: receiver.url, appPattern: "prod/*", events: ["applied"] });
  await announce("dev/shop");
  await announce("prod/shop", { event: "verdict" });
  const undone = app.runtime.db.transaction(async (tx) => {
    await notify(tx, notice("prod/shop"));
    tx.rollback();
  });
  await expect(undone).rejects.toThrow();
  await changeWebhook(app.admin, id, { enabled: false });
  await announce("prod/shop");
  await changeWebhook(app.admin, id, { enabled: true });
  await announce("prod/shop", { text: "Wanted" });
  expect((await settled(id)).map(({ text }) => text)).toEqual(["Wanted"]);
});

test("a title can neither mention nor link in Slack", async () => {
  const receiver = await startReceiver();
  const { id } = await createWebhook(app.admin, { url: receiver.url, appPattern: "slack", format: "slack" });
  await announce("slack", { text: "<!channel> &\n<https://example.com|*here*>" });
  await settled(id);
  const { text, blocks } = JSON.parse(receiver.requests[0]!.body);
  expect(text).toMatch(/^&lt;!channel&gt; &amp; &lt;https:\/\/example\.com\|\*here\*&gt; <http/);
  expect(blocks[0].text.type).toBe("plain_text");
});

test("a failure is retried under the same id, and a redirect is never followed", async () => {
  const flaky = await startReceiver((response, count) => (count === 1 ? response.destroy() : response.end()));
  const elsewhere = await startReceiver();
  const moved = await startReceiver((response) => response.writeHead(307, { location: elsewhere.url }).end());
  const [first, second] = await Promise.all(
    [flaky, moved].map(({ url }) => createWebhook(app.admin, { url, appPattern: "retry" })),
  );
  await app.runtime.db.transaction(async (tx) => {
    await notify(tx, notice("retry"));
    await tx.update(deliveries).set({ attempts: RETRY_SECONDS.length }).where(sql`webhook_id = ${second!.id}`);
  });
  expect(await settled(first!.id)).toMatchObject([{ state: "delivered", attempts: 2 }]);
  expect(new Set(flaky.requests.map(({ headers }) => headers["x-statehouse-delivery"])).size).toBe(1);
  expect(await settled(second!.id)).toMatchObject([
    { state: "failed", result: "HTTP 307: redirects are not followed" },
  ]);
  expect(await testWebhook(app.admin, second!.id)).toMatchObject({ event: "test", state: "failed" });
  expect(elsewhere.requests).toEqual([]);
});

test("each delivery is sent once, past a receiver that hangs and whatever the number of replicas", async () => {
  const replica = testDatabase === "postgres" ? await startRuntime(app.env) : undefined;
  const [hanging, receiver] = [await startReceiver(() => {}), await startReceiver()];
  await createWebhook(app.admin, { url: hanging.url, appPattern: "many" });
  const { id } = await createWebhook(app.admin, { url: receiver.url, appPattern: "many" });
  await app.runtime.db.transaction(async (tx) => {
    for (let count = 0; count < 20; count++) await notify(tx, notice("many"));
  });
  replica?.runtime.jobs.wake("notifications");
  await settled(id);
  expect(receiver.requests).toHaveLength(20);
  hanging.close();
  await replica?.close();
});

test("only an admin manages webhooks, and only with a plain http or https address", async () => {
  const operator = await app.person("operator");
  await expect(listWebhooks(operator)).rejects.toMatchObject({ status: 403 });
  await expect(createWebhook(operator, { url: "http://127.0.0.1/" })).rejects.toMatchObject({ status: 403 });
  for (const url of ["ftp://example.com", "https://me:pw@example.com", "example"]) {
    expect(newWebhook.safeParse({ url }).success).toBe(false);
  }
});

test("patterns separated by commas each choose apps", async () => {
  const receiver = await startReceiver();
  const { id } = await createWebhook(app.admin, { url: receiver.url, appPattern: "shop-*, network" });
  for (const name of ["shop-eu", "network", "networking"]) await announce(name, { text: name });
  expect((await settled(id)).map(({ text }) => text)).toEqual(["network", "shop-eu"]);
  expect(newWebhook.safeParse({ url: receiver.url, appPattern: " , " }).success).toBe(false);
});

test("a change to signed JSON, or a request for one, gives out the secret that then signs", async () => {
  const receiver = await startReceiver();
  const { id } = await createWebhook(app.admin, { url: receiver.url, appPattern: "none", format: "slack" });
  async function signs(secret) {
    await testWebhook(app.admin, id);
    const { headers, body } = receiver.requests.at(-1)!;
    const signature = createHmac("sha256", secret).update(`${headers["x-statehouse-timestamp"]}.${body}`);
    return headers["x-statehouse-signature"] === `sha256=${signature.digest("hex")}`;
  }
  const { secret } = await changeWebhook(app.admin, id, { format: "json" });
  expect((await changeWebhook(app.admin, id, { format: "json", name: "Again" })).secret).toBeUndefined();
  expect(await signs(secret)).toBe(true);
  const rotated = await changeWebhook(app.admin, id, { newSecret: true });
  expect([await signs(secret), await signs(rotated.secret)]).toEqual([false, true]);
});

test("a test that fails is audited as failed", async () => {
  const receiver = await startReceiver((response) => response.writeHead(500).end());
  const { id } = await createWebhook(app.admin, { url: receiver.url, appPattern: "none", name: "Failing" });
  await testWebhook(app.admin, id);
  const entries = await app.runtime.db
    .select()
    .from(auditEntries)
    .where(sql`subject_label = 'Failing'`)
    .orderBy(auditEntries.seq);
  expect(entries.slice(1)).toMatchObject([
    { phrase: "began to test the webhook {subject}" },
    { phrase: "could not deliver a test to the webhook {subject}", outcome: "failed" },
  ]);
});

test("an edit keeps what someone else changed, and conflicts where both changed one field", async () => {
  const { url } = await startReceiver();
  const { id, urlStamp } = await createWebhook(app.admin, { url, appPattern: "before", name: "Before" });
  await changeWebhook(app.admin, id, { appPattern: "theirs", url: `${url}/theirs` });
  const renamed = await changeWebhook(app.admin, id, { name: "Mine", expected: { name: "Before" } });
  expect(renamed).toMatchObject({ name: "Mine", appPattern: "theirs" });
  for (const edit of [
    { appPattern: "mine", expected: { appPattern: "before" } },
    { url, expected: { urlStamp } },
  ])
    await expect(changeWebhook(app.admin, id, edit)).rejects.toMatchObject({ status: 409 });
});
