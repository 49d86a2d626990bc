/** The pages of a plan and of a change set with a long discussion, beside the same pages with none. */
import { join } from "node:path";
import { test } from "@playwright/test";
import { type DatabaseKind, projectRoot } from "@/e2e/harness/installation";
import type { Statehouse } from "@/e2e/harness/statehouse";
import { partsIn } from "@/lib/core/text/json-news";
import { connectDatabase } from "@/lib/platform/db/open";
import type { ReviewState } from "@/lib/review/plans/screen";
import { databases, median, report, time, timed, times } from "./measure";
import { getPage, signedInCookie, start } from "./product";
import { postAs, submitSet } from "./reviewing";
import { counted, samplePlan, scaled, startScenario, submitPlan } from "./scenario";

const VIEWS = 25;
const WARM_UP = 10;
const TINY_BYTES = 200;
const NEWS_BYTES = 10_000;
const BODY =
  "Is `instance_type` meant to change here? It was **pinned** last month, see the [runbook](https://example.com/r).";

interface Discussion {
  words: string;
  path: string;
  /** The same page with no comment. */
  quiet: string;
  perThread: number;
  resolved: boolean;
}

const kilobytes = (bytes: number): string => `${(bytes / 1000).toFixed(bytes < 10_000 ? 1 : 0)} kB`;

/** Posting them all would take minutes, so those that were posted are copied in the database of the stopped server. */
async function lengthen({ env }: Statehouse, discussions: Discussion[], size: number): Promise<void> {
  const settings = { databaseUrl: env.DATABASE_URL, dataDirectory: env.STATEHOUSE_DATA_DIR ?? "" };
  const { pool, close } = await connectDatabase(settings, join(projectRoot, "dist"), console.error);
  for (const { path, perThread, resolved } of discussions) {
    await pool.query(
      `with posted as (delete from comments where $1 in (plan_id, change_set_id) returning *),
        model as (select *, row_number() over (order by seq) - 1 as place, count(*) over () as models from posted)
      insert into comments (id, thread_id, plan_id, change_set_id, revision, body, earlier, author_id, author_name,
        author_email, anchor, spots, app_ids, resolved_by)
      select $1 || n, $1 || (n - n % $3), plan_id, change_set_id, revision, body, earlier, author_id, author_name,
        author_email, case when n % $3 = 0 then anchor end, case when n % $3 = 0 then spots end,
        case when n % $3 = 0 then app_ids end, case when n % $3 = 0 and $4 then author_name end
      from generate_series(0, $2::int - 1) as n join model on place = n / $3 % models order by n`,
      [path.split("/").at(-1), size, perThread, resolved],
    );
  }
  await close();
}

async function discuss(statehouse: Statehouse, cookie: string, size: number): Promise<Discussion[]> {
  const shapes = [
    { words: "in threads of two", perThread: 2, resolved: false },
    { words: "each a resolved thread", perThread: 1, resolved: true },
    { words: "in one thread", perThread: size, resolved: false },
  ];
  const [quietPlan, quietSet] = [await submitPlan(statehouse, samplePlan), (await submitSet(statehouse, 1, 3)).set];
  const addresses: string[] = (await statehouse.api(quietPlan)).changes.map(
    ({ address }: { address: string }) => address,
  );
  const discussions: Discussion[] = [];
  for (const [index, shape] of shapes.entries()) {
    const [plan, { set }] = [await submitPlan(statehouse, samplePlan), await submitSet(statehouse, index + 2, 3)];
    const { plans }: { plans: { app: { id: string } }[] } = await statehouse.api(set);
    for (const address of [undefined, ...addresses]) {
      const on = address && plans.map(({ app }) => ({ appId: app.id, address }));
      await postAs(statehouse, cookie, `${plan}/comments`, { body: BODY, address });
      await postAs(statehouse, cookie, `${set}/comments`, { body: BODY, on });
    }
    const words = `with ${counted(size)} comments, ${shape.words}`;
    discussions.push({ ...shape, words: `A plan ${words}`, path: plan, quiet: quietPlan });
    discussions.push({ ...shape, words: `A change set ${words}`, path: set, quiet: quietSet });
  }
  return discussions;
}

async function measureView(
  statehouse: Statehouse,
  cookie: string,
  { words, path, quiet }: Discussion,
  database: DatabaseKind,
): Promise<void> {
  const view = (page: string): Promise<string> => getPage(statehouse, page, cookie);
  const taken: [number, number][] = [];
  for (let n = 0; n < WARM_UP + VIEWS; n++) taken.push([await timed(() => view(path)), await timed(() => view(quiet))]);
  const [long, none] = [0, 1].map((side) => median(taken.slice(WARM_UP).map((pair) => pair[side] ?? 0))) as [
    number,
    number,
  ];
  const [bytes, fewest] = [Buffer.byteLength(await view(path)), Buffer.byteLength(await view(quiet))];
  report({
    work: words,
    database,
    measured: `${time(long)} and ${kilobytes(bytes)}; with none ${time(none)} and ${kilobytes(fewest)}: ${times(long / none)} and ${times(bytes / fewest)}`,
    target: "2×",
    met: long <= 2 * none && bytes <= 2 * fewest,
  });
}

/** Asks as an open tab does. */
async function measurePolls(
  statehouse: Statehouse,
  cookie: string,
  { words, path }: Discussion,
  database: DatabaseKind,
): Promise<void> {
  const call = { token: null, headers: { cookie, origin: statehouse.url } };
  const state: ReviewState = await statehouse.api(`${path}/discussion`, call);
  const poll = `${path}/discussion?${new URLSearchParams({ known: state.stamp })}`;
  const quiet = await (await statehouse.fetch(poll, call)).text();
  await postAs(statehouse, cookie, `${path}/comments`, { body: BODY });
  const held = state.threads.map(({ id, total, comments }) => ({
    id,
    total,
    positions: comments.map(({ position }) => position),
  }));
  const body = JSON.stringify({ held, known: [...partsIn(state).keys()] });
  const news = await (await statehouse.fetch(`${path}/discussion`, { ...call, body })).text();
  report({
    work: `${words}: a poll`,
    database,
    measured: `${quiet.length} bytes with no news; after a comment, ${kilobytes(body.length)} up and ${kilobytes(news.length)} down`,
    target: "tiny, then only the news",
    met:
      !JSON.parse(quiet).changed && quiet.length < TINY_BYTES && news.length < NEWS_BYTES && news.includes("runbook"),
  });
}

test("long discussions", async () => {
  for (const database of databases) {
    const first = (await startScenario(database)).statehouse;
    const cookie = await signedInCookie(first, "reader");
    const discussions = await discuss(first, cookie, scaled(2000));
    await first.stop();
    await lengthen(first, discussions, scaled(2000));
    const statehouse = await start(first.env, database);
    for (const discussion of discussions) await measureView(statehouse, cookie, discussion, database);
    for (const discussion of discussions.slice(0, 2)) await measurePolls(statehouse, cookie, discussion, database);
    await statehouse.stop();
  }
});
