import { setTimeout as sleep } from "node:timers/promises";
import { isStorageError } from "../port/storage";
import type { Patience } from "./connection";
import { type Call, explain } from "./explain";
import { isTransient, readFailure } from "./failure";

/** Runs a request until it works or cannot. Whatever it throws is a StorageError. */
export async function withRetries<T>(
  call: Call,
  patience: Patience,
  request: (isRetry: boolean) => Promise<T>,
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await request(attempt > 1);
    } catch (error) {
      if (isStorageError(error)) throw error;
      const failure = readFailure(error);
      if (attempt >= patience.attempts || !isTransient(failure)) throw explain(failure, call);
      await sleep(patience.backoffMs * 2 ** (attempt - 1) * (0.5 + Math.random()));
    }
  }
}
