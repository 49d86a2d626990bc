import { visible } from "@/lib/core/report/lines";
import type { Clearance } from "@/lib/review/gate/clearance";
import { type Client, ClientError } from "../support/client";
import { withQuotes } from "../support/quotes";

export const NOT_APPROVED = 1;
export const BAD_FILE = 2;
export const TIMED_OUT = 3;

/** Where a plan file stands. One that was never submitted has no plan to name. */
export type FileStanding = Partial<Omit<Clearance, "status">> & { status: string; reasons: string[] };

/** For people. It goes to standard error, so that standard output holds only the result. */
export function say(line: string): void {
  process.stderr.write(`statehouse: ${visible(withQuotes(line))}\n`);
}

export function printLine(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  printLine(JSON.stringify(value, null, 2));
}

/** One row a line, with the second column lined up. */
export function sayRows(rows: readonly (readonly [name: string, text: string])[]): void {
  const width = Math.max(...rows.map(([name]) => name.length));
  for (const [name, text] of rows) say(`  ${name.padEnd(width)}  ${text}`);
}

export async function askStanding(
  client: Client,
  sha256: string,
  key: string | undefined,
  head: "bucket" | "index" = "bucket",
): Promise<FileStanding> {
  try {
    return await client.request<Clearance>("/applies/clearance", { query: { sha256, key, head }, timeoutMs: 30_000 });
  } catch (error) {
    if (!(error instanceof ClientError) || error.code !== "not-submitted") throw error;
    return { status: error.code, reasons: [error.message] };
  }
}

export function whyNot({ reasons, url }: FileStanding): string {
  return [...reasons, url ?? []].flat().join(" ");
}

export function isUndecided({ status, errored, checkFailed }: FileStanding): boolean {
  return status === "open" && !errored && !checkFailed;
}

/** A plan that changes nothing can be passed any number of times. */
export function isCleared({ status, noChanges }: FileStanding): boolean {
  return status === "approved" || (status === "applied" && noChanges === true);
}
