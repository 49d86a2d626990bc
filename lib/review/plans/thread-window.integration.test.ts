import { afterAll, beforeAll, expect, test } from "vitest";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { newsIn, partsIn, withNews } from "@/lib/core/text/json-news";
import { countQueries } from "@/lib/platform/db/testing";
import { addComment, editComment, resolveThread } from "./comments";
import { totalOf } from "./review-model";
import { saveRule } from "./rules";
import { getReviewState, planHasChanged, type ReviewState } from "./screen";
import { setUpReviews } from "./testing";
import type { WantedThreads } from "./thread-window";

let house: TestRuntime;
let reviews: Awaited<ReturnType<typeof setUpReviews>>;

beforeAll(async () => {
  house = await startRuntime({}, { jobs: false });
  reviews = await setUpReviews(house);
});
afterAll(() => house?.close());

/** Comment n, from 0, has the id `<plan>-n`. Every third thread is on box.a, and all but every tenth are resolved. */
async function discussed(key: string, count: number, perThread: number, body = "Why?") {
  const id = await reviews.submit(key);
  await house.runtime.pool.query(
    `insert into comments (id, plan_id, thread_id, revision, body, author_id, author_name, author_email, earlier, anchor, resolved_by)
    select $1 || '-' || n, $1, $1 || '-' || (n - n % $3), 1, $4, 'someone', 'someone', 'someone@example.com', '[]',
      case when n % (3 * $3) = 0 then '{"address":"box.a"}' end, case when n % $3 = 0 and n % (10 * $3) > 0 then 'someone' end
    from generate_series(0, $2::int - 1) as n order by n`,
    [id, count, perThread, body],
  );
  return id;
}

const look = (id: string, wanted?: WantedThreads) => getReviewState(reviews.first, id, {}, wanted);
const idsIn = ({ threads }: ReviewState) => threads.flatMap(({ comments }) => comments.map(({ id }) => id));
const heldIn = ({ threads }: ReviewState) =>
  threads.map(({ id, total, comments }) => ({ id, total, positions: comments.map(({ position }) => position) }));

test("a page gets a part of many threads with the counts of all, and can reach each", async () => {
  const id = await discussed("many.tfstate", 600, 2);
  let state = await look(id);
  expect(state.threads).toHaveLength(30);
  expect(state.threadCounts).toEqual([
    { key: "box.a", threads: 100, open: 10 },
    { threads: 200, open: 20 },
  ]);
  expect(state.plan.standing.unresolvedThreads).toBe(30);
  expect(state.threads.filter(({ resolvedBy }) => !resolvedBy)).toHaveLength(25);
  expect(idsIn(state)).toContain(`${id}-599`);
  expect(idsIn(await look(id, { comments: [`${id}-3`] })).slice(0, 2)).toEqual([`${id}-2`, `${id}-3`]);

  const before = state.threads.filter(({ key }) => !key).length;
  state = await look(id, { held: heldIn(state), more: { at: ["box.a"] } });
  expect([state.threads.filter(({ key }) => key).length, state.threads.length]).toEqual([100, 100 + before]);
  for (const _ of [1, 2]) state = await look(id, { held: heldIn(state), more: {} });
  expect(idsIn(state)).toEqual(Array.from({ length: 600 }, (_, n) => `${id}-${n}`));
});

test("a long thread shows its ends, long comments count for more, and no other plan's can be asked for", async () => {
  const id = await discussed("long.tfstate", 2000, 2000);
  const state = await look(id);
  expect(heldIn(state)).toEqual([
    { id: `${id}-0`, total: 2000, positions: [1, 1993, 1994, 1995, 1996, 1997, 1998, 1999, 2000] },
  ]);
  const held = [{ id: `${id}-0`, total: 2000, positions: [2, 700] }];
  expect(idsIn(await look(id, { held, comments: [`${id}-41`] }))).toEqual([0, 1, 41, 699].map((n) => `${id}-${n}`));

  const wordy = await discussed("wordy.tfstate", 40, 1, "word ".repeat(9000));
  const other = await look(wordy, { held, comments: [`${id}-41`] });
  expect([idsIn(other), totalOf(other.threadCounts).threads]).toEqual([[`${wordy}-30`], 40]);
});

test("a poll is one query, and news of any kind brings little more than itself", async () => {
  const id = await discussed("news.tfstate", 600, 2);
  const elsewhere = await reviews.submit("elsewhere.tfstate");
  const own = await addComment(reviews.first, id, { body: "Mine" });
  let state = await look(id);
  await addComment(reviews.second, elsewhere, { body: "Not about this plan" });
  expect(await countQueries(async () => expect(await planHasChanged(reviews.first, id, state.stamp)).toBe(false))).toBe(
    1,
  );
  expect(await planHasChanged(reviews.second, id, state.stamp)).toBe(true);

  for (const [act, told] of [
    [() => addComment(reviews.second, id, { body: "In an old thread", replyTo: `${id}-2` }), "In an old thread"],
    [() => editComment(reviews.first, id, own.id, "Mine, edited"), "Mine, edited"],
    [() => resolveThread(reviews.second, id, own.id, true), '"resolvedBy":"second"'],
    [() => saveRule(house.admin, { pattern: "news", approvals: 2 }), "It needs 2 approvals"],
  ] as const) {
    await act();
    expect(await planHasChanged(reviews.first, id, state.stamp)).toBe(true);
    const [parts, fresh] = [partsIn(state), await look(id, { held: heldIn(state) })];
    const news = newsIn(fresh, [...parts.keys()]);
    expect(news).toContain(told);
    expect(news.length).toBeLessThan(4000);
    expect(idsIn(fresh)).toEqual(expect.arrayContaining(idsIn(state)));
    state = withNews(parts, news);
    expect(state).toEqual(fresh);
  }
});

test("a plan's page takes two queries, and a third where a rule names approvers", async () => {
  const id = await discussed("counted.tfstate", 60, 3);
  await reviews.approve(reviews.second, id);
  const open = () => reviews.open(reviews.first, id);
  await open();
  expect(await countQueries(open)).toBe(2);
  await saveRule(house.admin, { pattern: "counted", approvers: [{ group: null }] });
  await house.runtime.pool.query("insert into ownerships values ('o', 'counted', $1, '{}')", [
    [reviews.first.actor.id],
  ]);
  expect(await countQueries(open)).toBe(3);
  expect((await reviews.standingOf(id)).needed[0]?.candidates).toEqual([{ id: reviews.first.actor.id, name: "first" }]);
});
