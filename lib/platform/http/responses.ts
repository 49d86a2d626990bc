import { stringifyExact } from "@/lib/core/terraform/shown";
import { describeError, isServiceError, ServiceError } from "@/lib/platform/process/errors";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { isStorageError } from "@/lib/platform/storage/port/storage";
import { DATABASE_UNAVAILABLE } from "./digests";

export function json(body: unknown, status = 200): Response {
  return new Response(stringifyExact(body), {
    status,
    headers: { "content-type": "application/json; charset=utf-8", "cache-control": "no-store" },
  });
}

/** The failures of the database that pass by themselves, by SQLSTATE, system code or the driver's words. */
function databaseOutage(error: unknown): ServiceError | undefined {
  if (!(error instanceof Error)) return undefined;
  const { code = "" } = error as NodeJS.ErrnoException;
  if (code === "53100" || code === "ENOSPC") {
    return new ServiceError(
      "unavailable",
      "The disk is full, so nothing was saved. Free some space and try again.",
      "disk-full",
    );
  }
  if (
    /^(08|57P|53300|ECONN|EPIPE|ETIMEDOUT)/.test(code) ||
    /^(Connection terminated|timeout exceeded|Client has encountered)/.test(error.message)
  ) {
    return new ServiceError(
      "unavailable",
      "The database is not answering. Try again in a moment.",
      DATABASE_UNAVAILABLE,
    );
  }
  return databaseOutage(error.cause);
}

/** What a caller may be told about a failure, if it is of a known kind. */
export function explain(error: unknown): ServiceError | undefined {
  if (isServiceError(error)) return error;
  if (isStorageError(error)) return new ServiceError("unavailable", error.message, `storage-${error.fault}`);
  return databaseOutage(error);
}

export function errorResponse(runtime: Runtime, error: unknown): Response {
  const known = explain(error);
  if (!isServiceError(error)) runtime.log.error(describeError(error));
  if (known) return json({ error: { code: known.code, message: known.message } }, known.status);
  return json(
    { error: { code: "internal", message: "Something went wrong on the server. Its log has the cause." } },
    500,
  );
}
