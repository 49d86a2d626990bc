/** What a release left in fixtures/releases/<commit>/. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "../installation";
import type { Statehouse } from "../statehouse";

const RELEASES = join(projectRoot, "fixtures/releases");

/** What the sample's team knows, and its server does not tell. */
export interface Notes {
  admin: { email: string; password: string };
  /** Who gave the approval, and made the pin and the viewed mark. */
  reviewer: { email: string; cookie: string };
  /** The pipeline's. It may submit, apply, reveal and use the HTTP backend. */
  token: string;
  /** Paused, so that nothing is sent to the port that it had. */
  webhook: { id: string; secret: string };
  /** `json` and `stamp` are what the pipeline uploaded, and `name` is its app's on the HTTP backend. */
  approvedPlan: { id: string; name: string; json: string; stamp: Record<string, string> };
  viewed: { planId: string; count: string };
  pinned: string;
  lock: { name: string; id: string };
  refusedWrite: { id: string; body: string };
  /** Secrets that the release masks everywhere. */
  masked: string[];
  /** Where one of them is. */
  revealed: { version: string; address: string; path: string[]; value: string };
  /** Secrets that only better masking catches. */
  planted: { what: string; value: string }[];
}

export interface Sample extends Notes {
  writtenAt: string;
  /** STATEHOUSE_SECRET. */
  secret: string;
  /** `readableAt` lists the answers in which the release showed it. */
  planted: (Notes["planted"][number] & { readableAt: string[] })[];
  audit: { head: string; entries: object[] };
  /** Pages that the release served. */
  links: string[];
  /** By path under /api/v1. */
  answers: Record<string, unknown>;
}

export function releases(): string[] {
  return readdirSync(RELEASES, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? [entry.name] : []));
}

export function filesOf(release: string): Record<"folder" | "store" | "dump" | "backup" | "sample", string> {
  const folder = join(RELEASES, release);
  return {
    folder,
    store: join(folder, "store"),
    dump: join(folder, "database.sql"),
    backup: join(folder, "statehouse.backup"),
    sample: join(folder, "sample.json"),
  };
}

export function readSample(release: string): Sample {
  return JSON.parse(readFileSync(filesOf(release).sample, "utf8"));
}

/** Links lose the server's address, whose port differs at each start. */
export async function answersOf(house: Statehouse, paths: string[]): Promise<Sample["answers"]> {
  const answers = await Promise.all(paths.map(async (path) => [path, await house.api(path)]));
  return JSON.parse(JSON.stringify(Object.fromEntries(answers)).replaceAll(house.url, ""));
}
