import { ServiceError } from "@/lib/platform/process/errors";

const CODE = "forge-failed";

/** In place of an HTTP status, when no connection was made. */
export const NOT_SENT = 0;

/** Its message never holds the token. */
export class ForgeError extends ServiceError {
  /** The HTTP status. Null if no usable answer came. */
  readonly answered: number | null;
  readonly rateLimited: boolean;

  constructor(message: string, answered: number | null, rateLimited = false) {
    super("unavailable", message, CODE);
    this.answered = answered;
    this.rateLimited = rateLimited;
  }
}

export function isForgeError(error: unknown): error is ForgeError {
  return error instanceof Error && (error as ForgeError).code === CODE;
}

/** Whether the forge turned the request down with one of these statuses, other than for a rate limit. */
export function isRefusal(error: unknown, ...statuses: number[]): error is ForgeError {
  return isForgeError(error) && !error.rateLimited && statuses.some((status) => status === error.answered);
}

/** After a timeout or a gateway's error, a write may have been made, or may yet be. */
export function changedNothing(error: unknown): boolean {
  return isForgeError(error) && error.answered !== null && error.answered < 500 && error.answered !== 408;
}

export async function unlessMissing<T>(request: Promise<T>): Promise<T | null> {
  try {
    return await request;
  } catch (error) {
    if (isRefusal(error, 404, 410)) return null;
    throw error;
  }
}
