import pg from "pg";
import { vi } from "vitest";

/** How many statements this process sends meanwhile. Start the runtime without its jobs. */
export async function countQueries(work: () => Promise<unknown>): Promise<number> {
  const sent = vi.spyOn(pg.Client.prototype, "query");
  try {
    await work();
    return sent.mock.calls.length;
  } finally {
    sent.mockRestore();
  }
}
