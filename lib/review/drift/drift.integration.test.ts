import { eq, sql } from "drizzle-orm";
import { afterAll, expect, test } from "vitest";
import { issueCiTokens } from "@/e2e/harness/forges/ci-issuer";
import { github } from "@/e2e/harness/forges/github";
import { startStandIn } from "@/e2e/harness/forges/stand-in";
import { startRuntime } from "@/e2e/harness/runtime";
import { smallState } from "@/e2e/harness/states";
import { auditEntries } from "@/lib/access/audit/tables";
import { signedInJob } from "@/lib/access/ci/testing";
import { changeTrust, trustRepository } from "@/lib/access/ci/trust";
import { deliveries } from "@/lib/access/notifications/tables";
import { createWebhook } from "@/lib/access/notifications/webhooks";
import { appsHolding } from "@/lib/admin/masking/concerned";
import { markAsSecret } from "@/lib/admin/masking/secrets";
import { createOwnership } from "@/lib/admin/people/owners";
import { listNotifications } from "@/lib/insight/inbox/service";
import { unpackPlan } from "@/lib/review/plans/packed";
import { plans } from "@/lib/review/plans/tables";
import { refused } from "@/lib/review/plans/testing";
import { scrubApp } from "@/lib/state/masking/scrub-app";
import { spreadNewFacts } from "@/lib/state/masking/spread";
import { refreshApp } from "@/lib/state/sync/refresh";
import { acceptDrift, withdrawAcceptance } from "./acceptances";
import { editSchedule } from "./edit-schedule";
import { noticeWhatIsDue } from "./jobs";
import { attributesOfDrift, getDrift, getDriftSummary } from "./service";
import { loadFound } from "./store";
import { submitCheck, submitCheckByHint } from "./submit";
import { driftAcceptances } from "./tables";
import { bytesOf, planOfThings } from "./testing";

const house = await startRuntime({}, { jobs: false });
const { admin, runtime } = house;
const { db } = runtime;
const [reviewer, viewer] = [await house.person("reviewer"), await house.person("viewer")];
// No job runs, so nothing is ever sent to it.
await createWebhook(admin, { url: "http://127.0.0.1:1/hook" });
const forge = await startStandIn(github);
afterAll(async () => {
  forge.close();
  await house.close();
});

const started = Date.now();
const hoursAgo = (hours) => new Date(started - hours * 3_600_000);
const tomorrow = hoursAgo(-24).toISOString();
const rule = (port) => ({ from_port: port, to_port: port, protocol: "tcp", cidr_blocks: ["0.0.0.0/0"] });
const stored = { id: "sg-1", ingress: [], tags: null };

/** A security group, with what was done to it by hand. */
function planOf(byHand, hours, rest = {}) {
  const real = { ...stored, tags: {}, ...byHand };
  const things = { "aws_security_group.web": { stored, real, planned: { ...stored, tags: {} } } };
  return bytesOf(planOfThings(things, { timestamp: hoursAgo(hours).toISOString(), ...rest }));
}

const SSH = { ingress: [rule(22)] };

async function newApp(name) {
  const key = `${name}.tfstate`;
  async function write(serial) {
    await house.store.put(key, smallState(serial));
    return (await refreshApp(runtime, runtime.sources[0], key)).app;
  }
  const app = await write(1);
  return {
    ...app,
    write,
    submit: (byHand, hours, rest?, meta?) => submitCheck(admin, app.id, planOf(byHand, hours, rest), meta),
    async status() {
      const { counts, checkedAt, since, problem, ...rest } = await getDriftSummary(admin, app.id);
      return checkedAt
        ? { ...rest, ...counts, checkedAt: new Date(checkedAt), since: new Date(since), incomplete: problem !== null }
        : undefined;
    },
    attributes: async () => attributesOfDrift(await getDrift(admin, app.id)),
    notices: async () =>
      (await db.select().from(deliveries).orderBy(deliveries.createdAt))
        .map(({ notice }) => notice)
        .filter((notice) => notice.app.id === app.id),
    async told() {
      return (await this.notices()).map(({ data }) => data.change);
    },
    audited: async () =>
      (await db.select().from(auditEntries).where(eq(auditEntries.appId, app.id)).orderBy(auditEntries.seq)).map(
        ({ action, outcome }) => (outcome === "ok" ? action : outcome),
      ),
  };
}

test("people are told once when drift appears, changes and clears, and a quiet night stores nothing more", async () => {
  const app = await newApp("story");
  await createOwnership(admin, { pattern: "story", people: [reviewer.actor.id] });
  expect(await app.status()).toBeUndefined();
  await app.submit({}, 9);
  await Promise.all([app.submit(SSH, 8), app.submit(SSH, 8)]);
  const size = async () =>
    (
      await db.execute(
        sql`select (select count(*) from audit_entries) a, (select sum(grams) from sketches) b, (select count(*) from facts) c`,
      )
    ).rows;
  const before = await size();
  await app.submit(SSH, 7);
  expect(await size()).toEqual(before);
  expect(await app.status()).toMatchObject({
    drifted: true,
    since: hoursAgo(8),
    checkedAt: hoursAgo(7),
    severity: "high",
    outside: 1,
    unapplied: 0,
  });

  await app.submit({ ...SSH, tags: { Owner: "night-shift" } }, 6);
  expect(await app.submit({}, 6.5)).toMatchObject({ result: "superseded", drifted: true });
  await app.submit({}, 5);
  await app.submit({}, 4, { refreshOnly: true });
  expect(await app.status()).toMatchObject({ drifted: false, since: hoursAgo(5), severity: null, unapplied: null });
  expect(await app.told()).toEqual(["appeared", "changed", "cleared"]);
  expect((await app.notices())[0].text).toBe(
    "story has drifted. 1 resource changed outside Terraform: aws_security_group.web. The worst finding is high: Opens something to the internet.",
  );
  expect(JSON.stringify(await app.notices())).not.toMatch(/night-shift|0\.0\.0\.0/);
  const { items } = await listNotifications(reviewer, { limit: 10, unread: false });
  expect(items.map(({ text, title }) => `${text} ${title}`)).toEqual([
    "The drift cleared in story",
    "The drift changed in story",
    "Something changed outside Terraform in story",
  ]);
  expect(await db.$count(plans)).toBe(0);
});

test("checks of both kinds tell nobody anything new of drift that an apply only recorded", async () => {
  const app = await newApp("turns");
  const real = { ...stored, tags: { Owner: "x" } };
  await app.submit(real, 9);
  for (const [index, refreshOnly] of [true, false, true].entries()) {
    const things = { "aws_security_group.web": { stored: real, planned: { ...stored, tags: {} } } };
    const timestamp = hoursAgo(8 - index).toISOString();
    await submitCheck(admin, app.id, bytesOf(planOfThings(things, { refreshOnly, timestamp })));
  }
  expect(await app.told()).toEqual(["appeared"]);
});

test("only a whole plan that refreshed can clear drift, or show a first check clean", async () => {
  const app = await newApp("partial");
  expect(await app.submit({}, 9, { errored: true })).toMatchObject({ result: "incomplete", drifted: null });
  expect(await app.status()).toBeUndefined();
  const { lineage } = JSON.parse(smallState(1).toString());
  const file = { lineage, serial: 1, providers: { aws: "6.0.0" } };
  await app.submit(SSH, 8, {}, file);
  await app.submit({}, 7, { complete: false });
  expect(await app.submit({}, 6, { resource_drift: [] }, file)).toMatchObject({ problem: { kind: "not-refreshed" } });
  await expect(app.submit({}, 5, {}, { lineage: "", serial: 0 })).rejects.toMatchObject(refused(409, "wrong-app"));
  await expect(submitCheck(admin, app.id, smallState(1))).rejects.toThrow(/state/);
  expect(await app.status()).toMatchObject({
    drifted: true,
    incomplete: true,
    checkedAt: hoursAgo(8),
    writtenSince: false,
  });

  await app.write(2);
  expect(await app.status()).toMatchObject({ drifted: true, writtenSince: true });
  await app.submit({}, 4, { resource_drift: [] }, { ...file, serial: 2 });
  expect(await app.status()).toMatchObject({ drifted: false, incomplete: false, writtenSince: false });
  expect(await app.told()).toEqual(["appeared", "cleared"]);
});

test("a plan from the future does not shut out the next, and a mistyped app is not made", async () => {
  const app = await newApp("clock");
  await app.submit(SSH, -48);
  expect(await app.submit({}, 0, { timestamp: undefined })).toMatchObject({ result: "recorded", drifted: false });
  await expect(submitCheckByHint(admin, { app: "clok.tfstate" }, planOf({}, 0))).rejects.toMatchObject(refused(404));
  await expect(house.app("clok.tfstate")).rejects.toThrow();
});

test("accepted drift stops counting until it is withdrawn, its date passes or its value changes", async () => {
  const app = await newApp("accepting");
  await app.submit(SSH, 9);
  const [{ id }] = await app.attributes();
  const accept = (by = reviewer, until = tomorrow) =>
    acceptDrift(by, app.id, { attribute: id, reason: "Incident", until });
  for (const by of [viewer, admin]) await expect(accept(by)).rejects.toMatchObject(refused(403));
  for (const until of ["2020-01-01", "2999-01-01"])
    await expect(accept(reviewer, until)).rejects.toMatchObject(refused(400));
  await accept();
  expect(await app.submit(SSH, 8)).toMatchObject({
    drifted: false,
    severity: null,
    findings: [],
    counts: { outside: 0, accepted: 1 },
  });
  await withdrawAcceptance(reviewer, app.id, id);
  expect(await app.status()).toMatchObject({ drifted: true, since: hoursAgo(9) });

  await accept();
  await db
    .update(driftAcceptances)
    .set({ until: hoursAgo(1) })
    .where(eq(driftAcceptances.appId, app.id));
  await Promise.all([noticeWhatIsDue(runtime), noticeWhatIsDue(runtime)]);
  expect(await app.status()).toMatchObject({ drifted: true, accepted: 0, severity: "high" });

  await accept();
  expect(await app.submit({ ingress: [rule(22), rule(3389)] }, 7)).toMatchObject({
    drifted: true,
    findings: { length: 2 },
  });
  await expect(accept()).rejects.toMatchObject(refused(409));
  expect((await app.told()).join(" ")).toBe("appeared accepted returned accepted returned accepted appeared");
  expect((await app.audited()).join(" ").replaceAll("drift.", "")).toBe(
    "submit refused refused accept withdraw accept lapse accept lapse submit refused",
  );
});

test("a check that stops coming is overdue, which is told once each time", async () => {
  const app = await newApp("late");
  const tick = () => Promise.all([noticeWhatIsDue(runtime), noticeWhatIsDue(runtime)]);
  await app.submit({}, 100);
  expect(await app.status()).toMatchObject({ overdue: false });
  await expect(editSchedule(reviewer, app.id, { everyHours: 24 })).rejects.toMatchObject(refused(403));
  await editSchedule(admin, app.id, { everyHours: 24 });
  await tick();
  await app.submit({}, 1, { errored: true });
  await tick();
  expect([(await app.status()).overdue, await app.told()]).toEqual([true, ["overdue"]]);
  await editSchedule(admin, app.id, { scheduled: false });
  expect(await app.status()).toMatchObject({ overdue: false });
  await editSchedule(admin, app.id, { scheduled: true, everyHours: 1 });
  await app.submit({}, 3);
  await tick();
  expect(await app.told()).toEqual(["overdue", "overdue"]);
});

test("a secret that is learned later is masked, and the drift stays the same drift", async () => {
  const app = await newApp("learning");
  const value = "plum orchard lantern";
  const byHand = { description: `see ${value}`, tags: { [value]: "x" } };
  await app.submit(byHand, 9);
  const attributes = await app.attributes();
  await acceptDrift(reviewer, app.id, { attribute: attributes[1].id, reason: `It is ${value}`, until: tomorrow });
  const everything = async () =>
    JSON.stringify([await getDrift(admin, app.id), unpackPlan((await loadFound(db, app.id)).found.plan)]);
  expect(await everything()).toContain(value);

  expect(await db.transaction((tx) => appsHolding(tx, ["aws_security_group"]))).toContain(app.id);
  await markAsSecret(admin, { app: app.id, value });
  await spreadNewFacts(runtime);
  await scrubApp(runtime, await house.app(app.key));
  expect(await everything()).not.toContain(value);
  await app.submit(byHand, 8);
  expect((await app.attributes()).map(({ id }) => id)).toEqual(attributes.map(({ id }) => id));
  expect([await app.told(), (await app.status()).accepted]).toEqual([["appeared"], 1]);
});

test("a scheduled job may record drift, and a pull request's or a branch's may not", async () => {
  const app = await newApp("signed");
  const issuer = issueCiTokens(forge);
  const trust = await trustRepository(admin, { ...issuer.trust, pattern: "*", scopes: ["plan:submit"] });
  const from = async (event, ref) =>
    submitCheck(await signedInJob(admin, issuer.job({ event, ref })), app.id, planOf({}, 1), { ref: "main" }).then(
      ({ origin }) => origin.ref,
      ({ code }) => code,
    );
  expect(await from("schedule", "refs/heads/trunk")).toBe("refs/heads/trunk");
  expect(await from("workflow_dispatch", "refs/heads/main")).toBe("refs/heads/main");
  expect(await from("pull_request", "refs/pull/1/merge")).toBe("not-mainline");
  expect(await from("push", "refs/heads/feature")).toBe("not-mainline");
  expect(await from("issue_comment", "refs/heads/main")).toBe("not-mainline");
  await changeTrust(admin, trust.id, { applyRef: "release" });
  expect([await from("push", "refs/heads/release"), await from("push", "refs/heads/main")]).toEqual([
    "refs/heads/release",
    "not-mainline",
  ]);
  await expect(app.submit({}, 0, {}, { ref: "pull/7" })).rejects.toMatchObject(refused(403, "not-mainline"));
});
