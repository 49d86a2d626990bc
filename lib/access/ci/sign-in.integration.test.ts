import { afterAll, afterEach, expect, test, vi } from "vitest";
import { issueCiTokens, type Run } from "@/e2e/harness/forges/ci-issuer";
import { github } from "@/e2e/harness/forges/github";
import { gitlab } from "@/e2e/harness/forges/gitlab";
import { startStandIn } from "@/e2e/harness/forges/stand-in";
import { startRuntime } from "@/e2e/harness/runtime";
import { actorOfToken } from "@/lib/access/auth/authenticate";
import { can } from "@/lib/core/permissions/access";
import { claimedJob } from "./claims";
import { newTrust } from "./json";
import { signInJob } from "./sign-in";
import { signedInJob } from "./testing";
import { changeTrust, distrustRepository, trustRepository } from "./trust";

const house = await startRuntime({}, { jobs: false });
const { admin, runtime } = house;
const audience = runtime.settings.url;
const forges = await Promise.all([github, gitlab, github].map(startStandIn));
const [hub, lab, stranger] = forges.map(issueCiTokens);
const trust = (given: object) =>
  trustRepository(
    admin,
    newTrust.parse({ pattern: "shop*", scopes: ["plan:submit", "plan:apply"], applyRef: "main", ...given }),
  );
await trust(hub!.trust);
await trust(lab!.trust);
const push: Run = { ref: "refs/heads/main", event: "push" };
const shop = { key: "shop.tfstate", name: "shop" };

afterEach(() => void vi.useRealTimers());
afterAll(async () => {
  for (const forge of forges) forge.close();
  await house.close();
});

test.each([
  ["GitHub", hub!],
  ["GitLab", lab!],
])("a job of %s gets the trusted apps and scopes, and no more", async (_, issuer) => {
  const { actor } = await signedInJob(admin, issuer.job(push));
  expect(actor.scopes).toEqual(["view", "plan:submit", "plan:apply"]);
  expect(can(actor, "plan:apply", shop)).toBe(true);
  expect(can(actor, "view", { key: "bank.tfstate", name: "bank" })).toBe(false);
});

test.each([
  ["another branch", hub!, { ref: "refs/heads/other", event: "push" }],
  ["a tag named like the branch", hub!, { ref: "refs/tags/main", event: "push" }],
  ["a comment, whose run names the default branch", hub!, { ref: "refs/heads/main", event: "issue_comment" }],
  ["a merge request from a branch of that name", lab!, { ref: "refs/heads/main", event: "merge_request_event" }],
])("a job for %s cannot apply", async (_, issuer, run) => {
  expect((await signedInJob(admin, issuer.job(run))).actor.scopes).toEqual(["view", "plan:submit"]);
});

test.each([
  ["another audience", hub!, { aud: "https://other.example" }, "another audience"],
  ["no expiry", hub!, { exp: undefined }, "never expires"],
  ["a past expiry", hub!, { exp: 1 }, "has expired"],
  ["the trusted name under another id", hub!, { repository_id: "7002" }, "(id 7002) is not trusted"],
  ["no id", hub!, { repository_id: undefined }, "repository_id"],
  ["pull_request_target", hub!, { event_name: "pull_request_target" }, "may be for a fork"],
  ["a fork's pipeline in the parent", lab!, { project_id: "9" }, "fork's pipeline"],
  ["the project's pipeline in another", lab!, { job_project_id: "9" }, "fork's pipeline"],
  ["another issuer's key", stranger!, { iss: hub!.trust.issuer }, "not signed by its issuer"],
])("a token with %s is refused", async (_, issuer, claims, why) => {
  await expect(signedInJob(admin, issuer.job({ ...push, claims }))).rejects.toMatchObject({
    status: 401,
    message: expect.stringContaining(why),
  });
});

test("an issuer that no admin named is never asked for keys", async () => {
  await expect(signedInJob(admin, stranger!.job(push))).rejects.toThrow("No repository of this CI token's issuer");
  await expect(signInJob(admin, "not a token")).rejects.toMatchObject({ status: 401 });
  expect(forges[2]!.requests).toEqual([]);
});

test("a key that has just been rotated is fetched", async () => {
  await signedInJob(admin, lab!.job(push));
  lab!.rotateKey();
  expect((await signedInJob(admin, lab!.job(push))).actor.job?.repository).toBe(forges[1]!.repository);
});

test("an issuer that is down is told apart from a bad token", async () => {
  const forge = await startStandIn(github);
  const issuer = issueCiTokens(forge);
  await trust(issuer.trust);
  forge.close();
  await expect(signedInJob(admin, issuer.job(push))).rejects.toMatchObject({ status: 503 });
});

test("a GitLab job renews its sign-in as the same job, for a day at most", async () => {
  let { token } = await signInJob(admin, await lab!.job(push)(audience));
  const [firstToken, first] = [token, await actorOfToken(runtime, token)];
  const later = () => vi.setSystemTime(Date.now() + 50 * 60_000);
  for (let renewals = 0; renewals < 28; renewals++) {
    later();
    ({ token } = await signInJob(admin, token));
  }
  expect(await actorOfToken(runtime, token)).toEqual(first);
  expect(await actorOfToken(runtime, firstToken)).toBeUndefined();
  later();
  await expect(signInJob(admin, token)).rejects.toMatchObject({ status: 401 });
});

test("a change of trust reaches a running job", async () => {
  const { id } = await trust({ ...hub!.trust, repositoryId: 8 });
  const { token } = await signInJob(admin, await hub!.job({ ...push, claims: { repository_id: "8" } })(audience));
  await changeTrust(admin, id, { scopes: ["view"] });
  expect((await actorOfToken(runtime, token))?.scopes).toEqual(["view"]);
  await distrustRepository(admin, id);
  expect(await actorOfToken(runtime, token)).toBeUndefined();
});

test("a repository is trusted once, by number, over https, and never as an admin", async () => {
  await expect(trust({ ...hub!.trust, issuer: `${hub!.trust.issuer}/` })).rejects.toMatchObject({ status: 409 });
  for (const bad of [{ repositoryId: "acme/infra" }, { issuer: "http://git.example.com" }, { scopes: ["admin"] }])
    expect(newTrust.safeParse({ ...hub!.trust, pattern: "*", scopes: ["view"], ...bad }).success).toBe(false);
});

test.each([
  ["https://token.actions.githubusercontent.com", "https://github.com"],
  ["https://token.actions.githubusercontent.com/enterprise", "https://github.com"],
  ["https://token.actions.acme.ghe.com", "https://acme.ghe.com"],
  ["https://git.example.com/_services/token", "https://git.example.com"],
])("the repositories of %s are on %s", (issuer, forge) => {
  const claims = { repository_id: "1", repository: "a/b", ref: "r", sha: "s", event_name: "push", run_id: "1" };
  expect(claimedJob("github", issuer, claims).job.repository).toBe(`${forge}/a/b`);
});
