import { afterAll, afterEach, beforeEach, describe, expect, test } from "vitest";
import { github } from "@/e2e/harness/forges/github";
import { type Answer, hash, headOf, type Request, type StandIn, startStandIn } from "@/e2e/harness/forges/stand-in";
import { startReceiver } from "@/e2e/harness/receiver";
import { startRuntime } from "@/e2e/harness/runtime";
import { auditEntries } from "@/lib/access/audit/tables";
import { connectForge, listForges, removeForge, replaceForgeToken, testForge } from "./connections";
import { forgeFor } from "./locate";
import { publicationState, wantPublished } from "./publications";
import { readPullRequest } from "./pull-requests";
import { forges, publications } from "./tables";
import { forgetForges, publishDue, publishLater, publishWish, type Wish, wish } from "./testing";

const { runtime, admin, person, env, close } = await startRuntime({}, { jobs: false });
afterAll(close);

let forge: StandIn;
let forgeId: string;
let commit: string;

beforeEach(async () => {
  forge = await startStandIn(github);
  forgeId = (await connectForge(admin, forge.connection)).id;
  commit = headOf(forge.open());
});
afterEach(async () => {
  forge.close();
  await forgetForges(runtime);
  expect(forge.faults).toEqual([]);
});

const want = (given: Partial<Wish> = {}) => wish(runtime, { repository: forge.repository, commit, ...given });
const publish = (given: Partial<Wish> = {}) => publishWish(runtime, { repository: forge.repository, commit, ...given });
const states = (on = commit) => forge.statuses.filter((status) => status.commit === on).map(({ state }) => state);
const stateOfSet = () => publicationState(runtime.db, "set");
const isStatus = ({ path }: Request) => path.includes("/statuses/");

/** In place of the forge's answer to the next status. */
function onNextStatus(intercept: NonNullable<StandIn["intercept"]>) {
  forge.intercept = (request, act) => {
    if (!isStatus(request)) return undefined;
    forge.intercept = undefined;
    return intercept(request, act);
  };
}

describe("the queue", () => {
  test("only the latest wish is sent, and only what differs from the last", async () => {
    expect(await stateOfSet()).toBeNull();
    await want({ state: "success" });
    await want({ state: "pending" });
    expect(await stateOfSet()).toMatchObject({ progress: "queued", last: null });
    await publishDue(runtime);
    expect(states()).toEqual(["pending"]);
    forge.requests.length = 0;
    await publish();
    await publish({ comment: "Other words" });
    expect(forge.requests.map(({ method }) => method)).toEqual(["PATCH"]);
    expect(await stateOfSet()).toMatchObject({ progress: "published", last: { state: "pending", commit } });
  });

  test("a wish is undone with its transaction", async () => {
    const wanted = {
      subject: "set",
      repository: forge.repository,
      pullRequest: 1,
      commit,
      description: "",
      url: "",
      comment: null,
    };
    const undone = runtime.db.transaction(async (tx) => {
      await wantPublished(tx, { ...wanted, state: "success" });
      throw new Error("undone");
    });
    await expect(undone).rejects.toThrow("undone");
    expect(await stateOfSet()).toBeNull();
  });

  test("a failure is shown, waits its turn, and clears when a retry succeeds", async () => {
    onNextStatus(() => [500, { message: `Oops ${forge.token}` }]);
    await publish();
    expect(await stateOfSet()).toMatchObject({ progress: "failing", nextAttemptAt: expect.any(String) });
    expect(await listForges(admin)).toMatchObject([
      {
        waiting: 1,
        lastFailure: {
          repository: "acme/infra",
          pullRequest: 1,
          message: expect.stringContaining("500 (Oops (token))"),
        },
      },
    ]);
    await publishLater(runtime);
    expect(states()).toEqual(["pending"]);
    expect(await listForges(admin)).toMatchObject([
      { waiting: 0, lastFailure: null, lastPublishedAt: expect.any(String) },
    ]);
  });

  test("a comment that fails holds back no status", async () => {
    forge.intercept = ({ path }) => (path.includes("comments") ? [403, { message: "Locked" }] : undefined);
    await publish({ state: "success" });
    await publish({ state: "pending" });
    expect(states()).toEqual(["success", "pending"]);
    expect(await stateOfSet()).toMatchObject({ progress: "failing", last: { state: "pending" } });
  });

  test("a rate limit stops every request until it ends, and then green is taken back first", async () => {
    await publish({ state: "success" });
    const other = headOf(forge.open());
    onNextStatus(() => [403, { message: "You have exceeded a secondary rate limit" }]);
    await publish({ subject: "other", pullRequest: 2, commit: other });
    forge.requests.length = 0;
    await publish({ state: "failure" });
    await expect(readPullRequest(runtime, forge.repository, 1)).rejects.toThrow("limiting requests until");
    expect(forge.requests).toEqual([]);
    await publishLater(runtime);
    expect(forge.statuses.slice(1)).toMatchObject([{ commit, state: "failure" }, { commit: other }]);
  });

  test("a redirect is not followed", async () => {
    const elsewhere = await startReceiver();
    forge.intercept = () => [307, {}, { location: elsewhere.url }];
    await publish();
    elsewhere.close();
    expect(elsewhere.requests).toEqual([]);
    expect((await stateOfSet())?.problem).toContain("Redirects are not followed");
  });

  test("a short hash is refused with the reason", async () => {
    await publish({ commit: commit.slice(0, 7) });
    expect([forge.statuses, (await stateOfSet())?.problem]).toEqual([[], expect.stringContaining("full hash")]);
  });

  test.runIf(env.DATABASE_URL)("two replicas post everything once", async () => {
    const second = await startRuntime(env, { jobs: false });
    for (let number = 2; number <= 6; number++) {
      await want({ subject: `set ${number}`, pullRequest: number, commit: headOf(forge.open()) });
    }
    await Promise.all([publishDue(runtime), publishDue(second.runtime)]);
    await second.close();
    expect([forge.statuses.length, forge.comments.length]).toEqual([5, 5]);
  });
});

describe("green is never left standing", () => {
  test("when the wish changes while it is being posted", async () => {
    onNextStatus((_, act) => want({ state: "pending" }).then(act));
    await publish({ state: "success" });
    await publishDue(runtime);
    expect(states()).toEqual(["success", "pending"]);
  });

  test("when its answer is lost, and the wish goes back to what was last confirmed", async () => {
    await publish({ state: "pending" });
    onNextStatus((_, act) => act() && "drop");
    await publish({ state: "success" });
    await publish({ state: "pending" });
    expect(states()).toEqual(["pending", "success", "pending"]);
  });

  test("when it arrives after a later one", async () => {
    let late: (() => Answer) | undefined;
    onNextStatus((_, act) => {
      late = act;
      return [504, {}];
    });
    await publish({ state: "success" });
    await publish({ state: "pending" });
    late!();
    for (let round = 0; round < 5; round++) await publishLater(runtime);
    expect(states()).toEqual(["pending", "success", "pending", "pending", "pending"]);
  });

  test("however long the forge is down", async () => {
    await publish({ state: "success" });
    forge.intercept = () => [503, {}];
    await publish({ state: "pending" });
    await runtime.db.update(publications).set({ attempts: 10_000 });
    await publishLater(runtime);
    expect(Date.parse((await stateOfSet())!.nextAttemptAt!) - Date.now()).toBeLessThan(600_000);
    forge.intercept = undefined;
    await publishLater(runtime);
    expect(states()).toEqual(["success", "pending"]);
  });

  test("on a commit that the pull request has left", async () => {
    await publish({ state: "success" });
    await publish({ state: "success", commit: hash() });
    expect(states()).toEqual(["success", "pending"]);
    await publish({ state: "success" });
    expect(states()).toEqual(["success", "pending", "success"]);
  });

  test("for a second pull request with the same head", async () => {
    const twin = forge.open({ pushes: [commit] });
    await publish({ subject: "twin", pullRequest: 2 });
    await publish({ state: "success" });
    expect(states()).toEqual(["pending"]);
    twin.pushes.push(hash());
    await publish({ subject: "twin", pullRequest: 2, commit: headOf(twin) });
    await publishDue(runtime);
    expect(states()).toEqual(["pending", "success"]);
  });

  test("when a second forge makes a bare name ambiguous", async () => {
    await publish({ repository: "acme/infra", state: "success" });
    const second = await startReceiver();
    await connectForge(admin, { kind: "gitea", url: second.url, token: "other" });
    expect(await forgeFor(runtime.db, "acme/infra")).toBeNull();
    await publish({ repository: "acme/infra", state: "pending" });
    second.close();
    expect([states(), second.requests]).toEqual([["success", "pending"], []]);
  });
});

test("a branch's own plans neither open nor block its pull request", async () => {
  await publish({ subject: "branch", pullRequest: null, state: "failure" });
  await publish({ state: "success" });
  await publish({ state: "pending" });
  await publish({ subject: "branch", pullRequest: null, state: "success" });
  expect(states()).toEqual(["failure", "success", "pending"]);
});

describe("connections", () => {
  test("nothing is sent for a repository on another host", async () => {
    const elsewhere = await startReceiver();
    const repository = `${elsewhere.url}/acme/infra`;
    await publish({ repository });
    expect(await readPullRequest(runtime, repository, 1)).toBeNull();
    elsewhere.close();
    expect([forge.requests, elsewhere.requests]).toEqual([[], []]);
    expect(await stateOfSet()).toMatchObject({ progress: "no-forge", problem: expect.stringContaining(repository) });
  });

  test("connecting again catches up, with no second comment and none on what has been merged", async () => {
    await publish();
    await removeForge(admin, forgeId);
    await publish({ state: "success" });
    await publish({ subject: "old", pullRequest: 2, commit: headOf(forge.open({ state: "merged" })) });
    await connectForge(admin, forge.connection);
    await publishDue(runtime);
    expect(states()).toEqual(["pending", "success"]);
    expect(forge.comments).toMatchObject([{ body: expect.stringContaining("Now success.") }]);
  });

  test("a new token is tried at once", async () => {
    await replaceForgeToken(admin, forgeId, "expired");
    await publish();
    expect((await stateOfSet())?.problem).toContain("token is wrong");
    await replaceForgeToken(admin, forgeId, forge.token);
    await publishDue(runtime);
    expect(states()).toEqual(["pending"]);
  });

  test("one address is connected once, however it is spelled", async () => {
    await expect(connectForge(admin, { ...forge.connection, url: `${forge.url}/` })).rejects.toThrow(
      "connected already",
    );
  });

  test("only an admin acts, each act is audited, and no token is stored or given out", async () => {
    await expect(testForge(await person("operator"), forgeId)).rejects.toMatchObject({ kind: "forbidden" });
    await publish({ repository: `${forge.repository.replace("//", `//ci:${forge.token}@`)}.git` });
    const answers = [
      await testForge(admin, forgeId),
      await replaceForgeToken(admin, forgeId, forge.token),
      await listForges(admin),
    ];
    const rows = [await runtime.db.select().from(forges), await runtime.db.select().from(publications)];
    await removeForge(admin, forgeId);
    const entries = await runtime.db.select().from(auditEntries).orderBy(auditEntries.seq);
    const own = entries.filter(({ subjectLabel }) => subjectLabel === forge.url).map(({ action }) => action);
    expect(own.slice(-4)).toEqual(["forge.connect", "forge.test", "forge.change", "forge.remove"]);
    expect(JSON.stringify([answers, rows, entries])).not.toContain(forge.token);
  });
});

test("a merge commit shows its pull request's result, and not that of a set made while the forge was down", async () => {
  const merge = hash();
  const { number } = forge.open({ state: "merged", mergeCommit: merge });
  await publish({ subject: "stray", commit: merge, pullRequest: null, comment: null, state: "failure" });
  await publish({ commit: merge, pullRequest: number, state: "success" });
  expect(states(merge)).toEqual(["failure", "success"]);
});
