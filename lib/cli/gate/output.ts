import { visible } from "@/lib/core/report/lines";
import type { Clearance } from "@/lib/review/gate/clearance";
import { type Client, ClientError } from "../support/client";

export const NOT_APPROVED = 1;
export const TIMED_OUT = 3;

/** Where a plan file stands. One that was never submitted has no plan to name. */
export type FileStanding = Partial<Omit<Clearance, "status">> & { status: string; reasons: string[] };

/** For people. It goes to standard error, so that standard output holds only the result. */
export function say(line: string): void {
  process.stderr.write(`statehouse: ${visible(line)}\n`);
}

export function printLine(text: string): void {
  process.stdout.write(`${text}\n`);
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
