import { ApiError } from "./api";

/** Whether the answer to a write was lost, cut short or a proxy's. It may have been done all the same. */
export function wentUnanswered(error: unknown): boolean {
  return !(error instanceof ApiError) || error.status === 0 || (error.status >= 500 && error.code === "unexpected");
}

/** For `catch`: puts `message` in place of an error that would read as "nothing was done". */
export function ifUnanswered(message: string): (error: unknown) => never {
  return (error) => {
    throw wentUnanswered(error) ? new Error(message) : error;
  };
}
