/** Has a built release write its sample. None of today's product code touches what it stores. */
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listAll } from "../observers";
import { createDatabase, startPostgres } from "../postgres";
import { type Statehouse, startStatehouse } from "../statehouse";
import { runProcess, tempDir } from "../tools";
import { answersOf, filesOf, type Notes, type Sample } from "./sample";
import { type Command, playStory } from "./story";

/** Documented routes whose answers do not move with the clock, and the pages that show them. */
async function findPlaces(house: Statehouse): Promise<{ paths: string[]; pages: string[] }> {
  const lists = ["apps", "plans", "timeline", "rollbacks", "refused-writes", "locks", "users", "grants", "webhooks"];
  const paths = [...lists.map((list) => `/${list}`), "/approval-rules", "/estate/anomalies?show=dismissed"];
  const pages: string[] = [];
  for (const { id } of await listAll(house, "/apps")) {
    const app = `/apps/${id}`;
    paths.push(`${app}/versions?deletions=true`);
    pages.push(app);
    const versions = await listAll(house, `${app}/versions`);
    for (const [index, version] of versions.entries()) {
      paths.push(`${app}/versions/${version.id}/resources`, `${app}/versions/${version.id}/outputs`);
      pages.push(`${app}?version=${version.id}`);
      const older = versions[index + 1];
      if (older) for (const list of [paths, pages]) list.push(`${app}/diff?from=${older.id}&to=${version.id}`);
    }
  }
  for (const { id, latestRevision } of await listAll(house, "/plans")) {
    const plan = `/plans/${id}`;
    paths.push(`${plan}/comments`, `${plan}/reviews`, `${plan}/revisions`);
    for (let revision = 1; revision <= latestRevision; revision++)
      for (const list of [paths, pages]) list.push(`${plan}?revision=${revision}`);
  }
  return { paths, pages };
}

async function describe(house: Statehouse, notes: Notes): Promise<Sample> {
  const { paths, pages } = await findPlaces(house);
  const answers = await answersOf(house, paths);
  for (const { id } of await listAll(house, "/plans")) {
    // Only a screen's own route gives a plan's events. The rest of its answer may change between releases.
    const path = `/plans/${id}/discussion`;
    answers[path] = { timeline: (await house.api(path)).timeline };
  }
  // The sentence is worded on reading, and is no part of the chain.
  const entries = (await listAll(house, "/audit")).map(({ sentence, ...entry }) => entry);
  const everything = Object.entries({ ...answers, "/audit": entries });
  const readableAt = (value: string): string[] =>
    everything.flatMap(([path, answer]) => (JSON.stringify(answer).includes(value) ? [path] : []));
  return {
    writtenAt: new Date().toISOString(),
    secret: house.env.STATEHOUSE_SECRET!,
    ...notes,
    planted: notes.planted.map((secret) => ({ ...secret, readableAt: readableAt(secret.value) })),
    links: [...new Set([...pages, ...entries.flatMap(({ subjectHref }) => subjectHref ?? [])])],
    audit: { head: entries[0].hash, entries },
    answers,
  };
}

/** Plain statements, less those that only psql or the newest servers know. */
async function dump(databaseUrl: string): Promise<string> {
  const options = ["--rows-per-insert=1000", "--no-owner", "--no-privileges"];
  const { stdout } = await runProcess("pg_dump", [...options, databaseUrl]);
  return stdout.replace(/^(\\(un)?restrict|SET transaction_timeout) .*\n/gm, "");
}

/** Gives the sample's folder. */
export async function recordSample(checkout: string): Promise<string> {
  const commit = await runProcess("git", ["rev-parse", "--short=7", "HEAD"], { cwd: checkout });
  const files = filesOf(commit.stdout.trim());
  if (existsSync(files.folder)) throw new Error(`${files.folder} exists. A release's sample is written once.`);
  const bin = join(checkout, "dist/statehouse.js");
  const postgres = await startPostgres();
  try {
    const DATABASE_URL = await createDatabase(postgres);
    const house = await startStatehouse({ DATABASE_URL }, { bin });
    const command: Command = (args, env = house.env) => runProcess(process.execPath, [bin, ...args], { env });
    const backup = join(tempDir("backup"), "backup");
    let sample: Sample;
    try {
      const notes = await playStory(house, command);
      // Before the answers, since a backup adds to the audit log.
      await command(["backup", backup]);
      sample = await describe(house, notes);
    } finally {
      await house.stop();
    }
    const statements = await dump(DATABASE_URL);
    mkdirSync(files.folder);
    cpSync(join(house.env.STATEHOUSE_DATA_DIR!, "store"), files.store, { recursive: true });
    cpSync(backup, files.backup);
    writeFileSync(files.dump, statements);
    writeFileSync(files.sample, `${JSON.stringify(sample, null, 1)}\n`);
    return files.folder;
  } finally {
    await postgres.stop();
  }
}
