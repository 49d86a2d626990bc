/** What the benchmarks of review pages share. */
import { readFileSync } from "node:fs";
import pLimit from "p-limit";
import type { Statehouse } from "@/e2e/harness/statehouse";
import { untilIdle } from "./product";
import { samplePlan } from "./scenario";

/** The time that a process's request thread has spent on a core. Linux only. */
export function requestThreadTime(statehouse: Statehouse): number {
  const { pid } = statehouse.process.child;
  return Number(readFileSync(`/proc/${pid}/task/${pid}/schedstat`, "utf8").split(" ")[0]) / 1e6;
}

/** Posts as the person whose cookie it is. */
export function postAs(
  statehouse: Statehouse,
  cookie: string,
  path: string,
  body: object,
): ReturnType<Statehouse["api"]> {
  return statehouse.api(path, { token: null, headers: { cookie, origin: statehouse.url }, body });
}

/** A pull request that makes the sample plan in each of `size` new apps. Gives the paths of its page and of a plan's. */
export async function submitSet(
  statehouse: Statehouse,
  number: number,
  size: number,
): Promise<{ set: string; plan: string }> {
  const origin = { repository: "https://git.example.com/team/estate", ref: `pull/${number}`, commit: "a".repeat(40) };
  await pLimit(4).map(Array(size).keys(), (app) => {
    const about = new URLSearchParams({ ...origin, key: `team-${number}-${app}/shop.tfstate` });
    return statehouse.api(`/plans?${about}`, { body: samplePlan.toString() });
  });
  const { id, plans } = await statehouse.api("/change-sets", { body: { ...origin, complete: true } });
  await untilIdle(statehouse);
  return { set: `/change-sets/${id}`, plan: `/plans/${plans[0].id}` };
}
