/** The people and the pipeline of a release's sample, and what they do, all over HTTP. */
import { createHash } from "node:crypto";
import { PASSWORD } from "../installation";
import { signInByFetch } from "../routes";
import type { Call, Statehouse } from "../statehouse";
import { type Estate, lineageOf, planText, stateText } from "./documents";
import type { Notes } from "./sample";

export interface Team {
  house: Statehouse;
  /** Each makes a call theirs. */
  reviewer: Call;
  operator: Call;
  pipeline: Call & { token: string };
}

export const REVIEWER = "reviewer@example.com";

export async function formTeam(house: Statehouse): Promise<Team> {
  for (const role of ["admin", "operator", "reviewer", "viewer"]) {
    const account = { email: `${role}@example.com`, name: role, password: PASSWORD, role };
    const { id } = await house.api("/users", { body: account });
    if (role === "viewer") await house.api("/grants", { body: { userId: id, pattern: "shop", role: "reviewer" } });
  }
  const scopes = ["view", "plan:submit", "plan:apply", "reveal", "state:read", "state:write"];
  const { token } = await house.api("/tokens", { body: { name: "pipeline", scopes } });
  const signedIn = async (email: string): Promise<Call> => ({
    token: null,
    headers: await signInByFetch(house.url, email),
  });
  return {
    house,
    reviewer: await signedIn(REVIEWER),
    operator: await signedIn("operator@example.com"),
    pipeline: { token },
  };
}

/** As Terraform's http backend calls. `target` is a state's name, with any query. */
export async function callBackend(
  house: Statehouse,
  token: string,
  target: string,
  call: Call = {},
): Promise<Response> {
  const headers = { authorization: `Basic ${btoa(`terraform:${token}`)}` };
  return house.fetch(`/api/backend/${target}`, { ...call, headers });
}

export async function useBackend({ house, pipeline }: Team, target: string, call: Call): Promise<void> {
  const response = await callBackend(house, call.token ?? pipeline.token, target, call);
  if (!response.ok) throw new Error(`${target} answered ${response.status}: ${await response.text()}`);
}

/** Gives the new version's id once it is indexed, so that no two versions are masked together. */
export async function writeState(team: Team, name: string, serial: number, estate: Estate): Promise<string> {
  await useBackend(team, name, { body: stateText(name, serial, estate) });
  await team.house.sync();
  return (await team.house.api(`/apps/${await team.house.appId(`${name}.tfstate`)}`)).head.id;
}

export function lockInfo(ID: string): object {
  return { ID, Who: "pipeline@runner", Operation: "OperationTypeApply" };
}

export interface Proposal {
  name: string;
  serial: number;
  before: Estate;
  after: Estate;
  title: string;
}

/** As `plan submit` uploads a plan file. Repeating a title adds a revision. */
export async function submitPlan(team: Team, proposal: Proposal): Promise<Notes["approvedPlan"]> {
  const { name, serial, before, after, title } = proposal;
  const json = planText(before, after);
  const digest = (text: string): string => createHash("sha256").update(text).digest("hex");
  const stamp = { sha256: digest(json), sourceDigest: digest(title), lineage: lineageOf(name), serial: `${serial}` };
  const ref = `change-${digest(title).slice(0, 6)}`;
  const query = new URLSearchParams({
    ...stamp,
    title,
    ref,
    key: `${name}.tfstate`,
    description: "From the pipeline.",
  });
  const { id } = await team.house.api(`/plans?${query}`, { ...team.pipeline, body: json });
  return { id, name, json, stamp };
}

export async function approve({ house, reviewer }: Team, planId: string): Promise<void> {
  await house.api(`/plans/${planId}/reviews`, {
    ...reviewer,
    body: { revision: 1, verdict: "approve", body: "Fine." },
  });
}

/** As `plan apply` passes the gate. */
export function startApply(
  house: Statehouse,
  token: string,
  { id, name, json, stamp }: Notes["approvedPlan"],
): Promise<{ id: string; credential: string; approvers: string[] }> {
  const query = new URLSearchParams({ ...stamp, backend: "http", name });
  return house.api(`/plans/${id}/apply?${query}`, { token, body: json });
}

export async function reviewAndApply(team: Team, proposal: Proposal): Promise<void> {
  const { house, pipeline } = team;
  const { name, serial, after } = proposal;
  const plan = await submitPlan(team, proposal);
  await approve(team, plan.id);
  const { id, credential: token } = await startApply(house, pipeline.token, plan);
  await useBackend(team, name, { token, method: "LOCK", body: lockInfo("applying") });
  await useBackend(team, `${name}?ID=applying`, { token, body: stateText(name, serial + 1, after) });
  await useBackend(team, name, { token, method: "UNLOCK", body: lockInfo("applying") });
  await house.api(`/applies/${id}/finish`, { ...pipeline, body: { exitCode: 0 } });
  await house.sync();
}
