/** Loading buckets, and using a running Statehouse as a person or script does. */
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { ADMIN_TOKEN, type DatabaseKind, PASSWORD, storeEstate } from "@/e2e/harness/installation";
import { type Bucket, createBucket, sharedMinio } from "@/e2e/harness/minio";
import { type Statehouse, startStatehouse } from "@/e2e/harness/statehouse";
import type { Env } from "@/e2e/harness/tools";
import { stateHistory } from "./generate";

export interface Shape {
  apps: number;
  versions: number;
  instances: number;
  changes: number;
}

export function keyOf(app: number): string {
  return `team-${app % 40}/shop-${app}.tfstate`;
}

export async function loadBucket(shape: Shape): Promise<Bucket & { bytes: number }> {
  const bucket = await createBucket(sharedMinio());
  let bytes = 0;
  await pLimit(16).map(Array(shape.apps).keys(), async (app) => {
    for (const state of stateHistory(`app ${app}`, shape)) {
      bytes += state.length;
      await bucket.storage.put(keyOf(app), state);
    }
  });
  return { ...bucket, bytes };
}

/** It polls only when asked, so that no pass falls into a measurement by chance. */
export function start(env: Env, database: DatabaseKind): Promise<Statehouse> {
  return startStatehouse({ STATEHOUSE_POLL_SECONDS: "3600", ...env }, { database, longLived: true });
}

export async function untilIdle(statehouse: Statehouse, pauseMs = 100): Promise<void> {
  while (!(await statehouse.api("/sync")).idle) await sleep(pauseMs);
}

export async function startOnSampleEstate(database: DatabaseKind): Promise<Statehouse> {
  const statehouse = await start({}, database);
  await storeEstate(statehouse.store);
  await statehouse.sync();
  return statehouse;
}

export async function signedInCookie(statehouse: Statehouse, name: string): Promise<string> {
  const email = `${name}@example.com`;
  await statehouse.api("/users", { body: { email, name, password: PASSWORD, role: "reviewer" } });
  const response = await statehouse.fetch("/api/auth/sign-in/email", {
    token: null,
    body: { email, password: PASSWORD },
  });
  return response.headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");
}

/** The whole HTML of a page. */
export async function getPage(statehouse: Statehouse, path: string, cookie?: string): Promise<string> {
  const headers: Record<string, string> = cookie ? { cookie } : { authorization: `Bearer ${ADMIN_TOKEN}` };
  const response = await fetch(statehouse.url + path, { headers, redirect: "manual" });
  if (response.status !== 200) throw new Error(`${path} answered ${response.status}.`);
  return response.text();
}
