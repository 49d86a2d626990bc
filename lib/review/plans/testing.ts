/** Small plans, and the people who submit and review them, for the tests of reviews. */
import { readFileSync } from "node:fs";
import { entry, stateWith } from "@/lib/core/diff/testing";
import type { Role } from "@/lib/core/permissions/access";
import type { Context } from "@/lib/platform/runtime/context";
import type { Storage } from "@/lib/platform/storage/port/storage";
import type { PlanMeta } from "./meta";
import type { PlanStatus } from "./model";
import type { Standing } from "./review-model";
import { findPlan, openReview, type ReviewScreen } from "./screen";
import { getPlan, type PlanDetail } from "./service";
import { submitPlanByHint } from "./upload";
import { submitReview } from "./verdicts";

export function bytesOf(document: unknown): Buffer {
  return Buffer.from(JSON.stringify(document));
}

export function planOf(entries: unknown[], rest: object = {}): Buffer {
  return bytesOf({ format_version: "1.2", resource_changes: entries, ...rest });
}

export function resize(size: number, rest: object = {}): Buffer {
  return planOf([entry("box.a", { size: 1 }, { size })], rest);
}

/** The first has high findings, and the second is its fix. */
export function pending(number: 1 | 2): Buffer {
  return readFileSync(`fixtures/estate/shop-prod/plans/pending-${number}.plan.json`);
}

export function refused(status: number, code?: string): { status: number; code?: string } {
  return { status, ...(code && { code }) };
}

/** As much of the harness's runtime as is used here. */
interface House {
  store: Storage;
  admin: Context;
  person(role: Role, name: string): Promise<Context>;
}

interface Reviews {
  author: Context;
  first: Context;
  second: Context;
  store(key: string, serial: number, objects?: Parameters<typeof stateWith>[0]): Promise<void>;
  /** A plan by `author`, on an app of its own. Gives its id. */
  submit(key: string, bytes?: Uint8Array, meta?: PlanMeta): Promise<string>;
  approve(who: Context, id: string, revision?: number): Promise<PlanDetail>;
  open(who: Context, id: string): Promise<ReviewScreen>;
  standingOf(id: string): Promise<Standing>;
  statusOf(id: string): Promise<PlanStatus>;
}

export async function setUpReviews(house: House): Promise<Reviews> {
  const reviews: Reviews = {
    author: await house.person("reviewer", "author"),
    first: await house.person("reviewer", "first"),
    second: await house.person("reviewer", "second"),
    async store(key, serial, objects = []) {
      await house.store.put(key, bytesOf(stateWith(objects, { serial, lineage: `lineage of ${key}` })));
    },
    async submit(key, bytes = resize(2), meta = {}) {
      await reviews.store(key, 1);
      return (await submitPlanByHint(reviews.author, { key }, bytes, meta)).plan.id;
    },
    approve: (who, id, revision = 1) => submitReview(who, id, { revision, verdict: "approve" }),
    open: async (who, id) => openReview(who, await findPlan(who, id), {}, new URLSearchParams()),
    standingOf: async (id) => (await getPlan(house.admin, id)).standing,
    statusOf: async (id) => (await reviews.standingOf(id)).status,
  };
  return reviews;
}
