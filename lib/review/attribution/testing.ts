/** Small states and plans, for the tests of the gate and of what accounts for a write. */
import { createHash } from "node:crypto";
import { asc, eq } from "drizzle-orm";
import { deliveries } from "@/lib/access/notifications/tables";
import type { Context } from "@/lib/platform/runtime/context";
import type { Storage } from "@/lib/platform/storage/port/storage";
import { type ApplyRequest, type StartedApply, startApply } from "@/lib/review/gate/start";
import type { PlanStatus } from "@/lib/review/plans/model";
import { getPlan, type PlanDetail } from "@/lib/review/plans/service";
import { planEvents } from "@/lib/review/plans/tables";
import { bytesOf, planOf } from "@/lib/review/plans/testing";
import { submitPlanByHint } from "@/lib/review/plans/upload";
import { submitReview } from "@/lib/review/plans/verdicts";
import { type App, type Version, versions } from "@/lib/state/apps/tables";
import type { ReviewOutcome } from "./outcomes";
import { reviewsOf, type VersionReview } from "./tables";

/** Each resource's `input`, by its name. */
type Inputs = Record<string, string>;

export const BASE: Inputs = { a: "1" };
export const WANTED: Inputs = { a: "2", b: "1" };

const identity = (name: string): object => ({ mode: "managed", type: "terraform_data", name });
const attributes = (name: string, input?: string): object | null => (input === undefined ? null : { id: name, input });

export const digest = (text: string): string => createHash("sha256").update(text).digest("hex");

export function planJson(before: Inputs, after: Inputs): Buffer {
  return planOf(
    Object.entries(after).map(([name, input]) => ({
      ...identity(name),
      address: `terraform_data.${name}`,
      change: {
        actions: [before[name] === input ? "no-op" : name in before ? "update" : "create"],
        before: attributes(name, before[name]),
        after: attributes(name, input),
      },
    })),
  );
}

interface House {
  store: Storage;
  admin: Context;
  sync(): Promise<unknown>;
  app(key: string): Promise<App>;
}

interface Submitted {
  id: string;
  start(changes?: Partial<ApplyRequest>, json?: Buffer, context?: Context): Promise<StartedApply>;
}

interface Applies {
  store(key: string, serial: number, inputs: Inputs, tainted?: string): Promise<unknown>;
  submit(key: string, file?: string, after?: Inputs, ref?: string): Promise<Submitted>;
  approve(id: string, revision?: number): Promise<PlanDetail>;
  /** A plan from `BASE` to `WANTED`, on an app of its own. */
  approved(key: string): Promise<Submitted>;
  statusOf(id: string): Promise<PlanStatus>;
  historyOf(key: string): Promise<Version[]>;
  reviewsFor(key: string): Promise<(VersionReview | undefined)[]>;
  /** After the first version, which each test stores by hand. */
  outcomes(key: string): Promise<(ReviewOutcome | undefined)[]>;
  notices(key: string): Promise<(typeof deliveries.$inferSelect)["notice"][]>;
  timeline(id: string): Promise<string>;
}

export function setUpApplies(house: House, reviewer: Context, bucket: string): Applies {
  const { db } = house.admin.runtime;
  const applies: Applies = {
    store(key, serial, inputs, tainted) {
      const resources = Object.entries(inputs).map(([name, input]) => ({
        ...identity(name),
        instances: [{ attributes: attributes(name, input), ...(name === tainted && { status: "tainted" }) }],
      }));
      return house.store.put(key, bytesOf({ version: 4, serial, lineage: key, outputs: {}, resources }));
    },
    async submit(key, file = key, after = WANTED, ref = undefined) {
      const stamp = { sha256: digest(file), lineage: key, serial: 1 };
      const { plan } = await submitPlanByHint(house.admin, { key }, planJson(BASE, after), { ...stamp, ref });
      const request = { ...stamp, backend: "s3", bucket, key, workspace: "default" };
      return {
        id: plan.id,
        start: (changes = {}, json = planJson(BASE, after), context = house.admin) =>
          startApply(context, plan.id, { ...request, ...changes }, async () => json),
      };
    },
    approve: (id, revision = 1) => submitReview(reviewer, id, { revision, verdict: "approve" }),
    async approved(key) {
      await applies.store(key, 1, BASE);
      const plan = await applies.submit(key);
      await applies.approve(plan.id);
      return plan;
    },
    statusOf: async (id) => (await getPlan(house.admin, id)).standing.status,
    async historyOf(key) {
      await house.sync();
      const { id } = await house.app(key);
      return db.select().from(versions).where(eq(versions.appId, id)).orderBy(asc(versions.position));
    },
    async reviewsFor(key) {
      const ids = (await applies.historyOf(key)).map(({ id }) => id);
      const reviews = await reviewsOf(db, ids);
      return ids.map((id) => reviews.get(id));
    },
    outcomes: async (key) => (await applies.reviewsFor(key)).slice(1).map((review) => review?.outcome),
    async notices(key) {
      const queued = await db.select().from(deliveries).orderBy(deliveries.seq);
      return queued.map(({ notice }) => notice).filter((notice) => notice.app?.key === key);
    },
    async timeline(id) {
      const events = await db.select().from(planEvents).where(eq(planEvents.planId, id));
      return events.map(({ text }) => text).join("\n");
    },
  };
  return applies;
}
