import { createHmac } from "node:crypto";
import { eq } from "drizzle-orm";
import { afterAll, expect, test } from "vitest";
import { startReceiver } from "@/e2e/harness/receiver";
import { startRuntime } from "@/e2e/harness/runtime";
import { waitFor } from "@/e2e/harness/tools";
import { auditEntries } from "@/lib/access/audit/tables";
import { deliveryJobs, RETRY_SECONDS } from "./deliver";
import { notify } from "./queue";
import { retryDelivery } from "./retry";
import { deliveries } from "./tables";
import { changeWebhook, createWebhook, recentDeliveries } from "./webhooks";

const app = await startRuntime({}, { jobs: false });
const { db } = app.runtime;
afterAll(() => app.close());

/** A webhook with one delivery, which has failed `attempts` times. */
async function failing(name, answer, attempts, state) {
  const receiver = await startReceiver(answer);
  const webhook = await createWebhook(app.admin, { url: receiver.url, appPattern: name });
  await db.transaction((tx) =>
    notify(tx, { event: "applied", app: { id: name, key: name, name }, text: "", path: "/" }),
  );
  const [{ id }] = await db
    .update(deliveries)
    .set({ state, attempts, result: "HTTP 500", dueAt: new Date(Date.now() + 3_600_000) })
    .where(eq(deliveries.webhookId, webhook.id))
    .returning();
  const when = (wanted) =>
    waitFor("the delivery", async () => {
      await deliveryJobs[0].run(app.runtime);
      const [latest] = await recentDeliveries(app.admin, webhook.id);
      return wanted(latest) && latest;
    });
  const retry = (seen) => retryDelivery(app.admin, webhook.id, id, { attempts: seen });
  return { receiver, webhook, id, when, retry };
}

test("one that gave up is sent once more, under the new secret, however often that is asked for", async () => {
  const held = [];
  const spent = RETRY_SECONDS.length + 1;
  const { receiver, webhook, when, retry } = await failing("spent", (response) => held.push(response), spent, "failed");
  const rotation = { newSecret: true, expected: { secretStamp: webhook.secretStamp } };
  const { secret } = await changeWebhook(app.admin, webhook.id, rotation);
  await expect(changeWebhook(app.admin, webhook.id, rotation)).rejects.toMatchObject({ status: 409 });

  await Promise.all([retry(spent), retry(spent), retry()]);
  await when(() => held.length > 0);
  expect(await retry()).toMatchObject({ sending: true, nextAttemptAt: null });
  held[0].writeHead(500).end();
  await when(({ state }) => state === "failed");
  expect(await retry(spent)).toMatchObject({ state: "failed", attempts: spent + 1 });
  expect(await db.$count(auditEntries, eq(auditEntries.action, "webhook.retry"))).toBe(1);
  const [{ headers, body }, ...others] = receiver.requests;
  const signature = createHmac("sha256", secret).update(`${headers["x-statehouse-timestamp"]}.${body}`).digest("hex");
  expect([headers["x-statehouse-signature"], others]).toEqual([`sha256=${signature}`, []]);
});

test("a retry uses up none of the waits, and is refused while paused, to others and under another webhook", async () => {
  const last = RETRY_SECONDS.length;
  const { webhook, id, when, retry } = await failing(
    "waits",
    (response) => response.writeHead(500).end(),
    last,
    "queued",
  );
  await retry(last);
  const after = await when(({ attempts, sending }) => attempts > last && !sending);
  expect(after.state).toBe("queued");
  await expect(retryDelivery(await app.person("operator"), webhook.id, id)).rejects.toMatchObject({ status: 403 });
  const other = await createWebhook(app.admin, { url: (await startReceiver()).url, appPattern: "none" });
  await expect(retryDelivery(app.admin, other.id, id)).rejects.toMatchObject({ status: 404 });
  await changeWebhook(app.admin, webhook.id, { enabled: false });
  await expect(retry()).rejects.toMatchObject({ code: "paused" });
});
