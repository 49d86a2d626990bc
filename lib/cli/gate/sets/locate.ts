/** Finds the change set that some plan files were submitted to. */
import pLimit from "p-limit";
import { groupBy } from "@/lib/core/lists/group-by";
import { appLabel } from "@/lib/core/terraform/workspace";
import type { ChangeSetJson, MemberJson } from "@/lib/review/change-sets/json";
import type { Client } from "../../support/client";
import { askStanding, type FileStanding } from "../output";
import type { SavedPlan } from "../saved-plan";

export interface SetFile<Plan extends SavedPlan> {
  plan: Plan;
  standing: FileStanding;
  /** Undefined if it was never submitted, or has left the set. */
  member?: MemberJson;
  /** Its app's name, or else its path. */
  label: string;
}

export interface Located<Plan extends SavedPlan> {
  /** Undefined if no file was submitted. */
  set?: ChangeSetJson;
  /** In order of apply. */
  files: SetFile<Plan>[];
}

export function readSet(client: Client, id: string): Promise<ChangeSetJson> {
  return client.request(`/change-sets/${id}`, { timeoutMs: 30_000 });
}

export async function locateSet<Plan extends SavedPlan>(
  client: Client,
  plans: readonly Plan[],
  parallel: number,
): Promise<Located<Plan>> {
  const asked = await pLimit(parallel).map(plans, async (plan) => ({
    plan,
    standing: await askStanding(client, plan.sha256, undefined, "index"),
  }));
  const submitted = asked.filter(({ standing }) => standing.id);
  const [first, second] = groupBy(submitted, ({ plan, standing }) => standing.changeSetId ?? plan.path).values();
  if (first && second) {
    const names = `${first[0]?.plan.path} and ${second[0]?.plan.path}`;
    throw new Error(`${names} are not in one change set. Submit them together, or delete what an earlier run left.`);
  }
  const setId = first?.[0]?.standing.changeSetId;
  const set = setId ? await readSet(client, setId) : undefined;
  const members = new Map(set?.plans.map((member, position) => [member.id, { member, position }]));
  const positionOf = ({ id = "" }: FileStanding): number => members.get(id)?.position ?? members.size;
  const files = asked
    .sort((a, b) => positionOf(a.standing) - positionOf(b.standing))
    .map(({ plan, standing }) => {
      const member = members.get(standing.id ?? "")?.member;
      return { plan, standing, member, label: member ? appLabel(member.app) : plan.path };
    });
  return { set, files };
}
