/** Terraform's `http` backend protocol. No answer is a 404 or a redirect: the CLIs read those as "no state" and "saved". */
import { createHash } from "node:crypto";
import { BACKEND_PATH } from "@/lib/core/terraform/backend-block";
import { MAX_FILE_BYTES } from "@/lib/core/terraform/limits";
import { readBody } from "@/lib/platform/http/body";
import { METHOD_HEADER, PATH_HEADER } from "@/lib/platform/http/headers";
import { errorResponse } from "@/lib/platform/http/responses";
import { isServiceError, ServiceError } from "@/lib/platform/process/errors";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { type LockInfo, serializeLock } from "@/lib/platform/storage/port/lock-info";
import { findByName, writableSources } from "@/lib/state/sync/find-by-name";
import { identify } from "@/lib/writes/backend/caller";
import { lockState, unlockState } from "@/lib/writes/backend/locking";
import { deleteState, fetchState, requireIntact, type Upload, writeState } from "@/lib/writes/backend/state";
import { refuseOtherSites } from "./other-sites";

const MAX_LOCK_BYTES = 8192;
const JSON_HEADERS = { "content-type": "application/json", "cache-control": "no-store" };

/** For proxies that drop LOCK and UNLOCK: with `?lock` in the address, ordinary methods stand for them. */
const LOCK_STAND_INS: Record<string, string> = { POST: "LOCK", PUT: "LOCK", DELETE: "UNLOCK" };

function md5(bytes: Uint8Array): string {
  return createHash("md5").update(bytes).digest("base64");
}

/** From the path as it was sent, since a URL parser would fold `a/../b` into another state's name. */
function readTarget(request: Request): { name: string; query: URLSearchParams } {
  const [path = "", ...search] = (request.headers.get(PATH_HEADER) ?? "").split("?");
  try {
    const name = path.startsWith(BACKEND_PATH) ? decodeURIComponent(path.slice(BACKEND_PATH.length)) : "";
    return { name, query: new URLSearchParams(search.join("?")) };
  } catch {
    throw new ServiceError("invalid", "The address holds a stray %. Write it as %25.", "bad-name");
  }
}

async function receive(request: Request, limitBytes: number): Promise<Upload> {
  const bytes = await readBody(request, limitBytes);
  const claimed = request.headers.get("content-md5");
  return { bytes, intact: claimed === null || claimed === md5(bytes) };
}

async function receiveLock(request: Request): Promise<Uint8Array> {
  const upload = await receive(request, MAX_LOCK_BYTES).catch((error: unknown) => {
    if (!isServiceError(error, "too-large")) throw error;
    throw new ServiceError("too-large", `A lock may be up to ${MAX_LOCK_BYTES} bytes. Only POST carries a state.`);
  });
  return requireIntact(upload);
}

/** For LOCK and UNLOCK, any status but 200 is a failure. */
function answer(holder?: LockInfo, status = 423): Response {
  return new Response(holder ? serializeLock(holder) : "{}", { status: holder ? status : 200, headers: JSON_HEADERS });
}

async function dispatch(runtime: Runtime, request: Request): Promise<Response> {
  const caller = await identify(runtime, request.headers);
  // A browser may remember a Basic password and send it for another site's form.
  await refuseOtherSites(caller, request);
  const { name, query } = readTarget(request);
  const [app] = await findByName(runtime, writableSources(runtime), name);
  const lockId = query.get("ID") || undefined;
  const standIn = query.has("lock") ? LOCK_STAND_INS[request.method] : undefined;
  switch (request.headers.get(METHOD_HEADER) ?? standIn ?? request.method) {
    case "LOCK":
      return answer(await lockState(caller, app, await receiveLock(request)));
    case "UNLOCK":
      return answer(await unlockState(caller, app, await receiveLock(request)), 409);
    case "POST":
    case "PUT":
      await writeState(caller, app, lockId, () => receive(request, MAX_FILE_BYTES));
      return answer();
    case "DELETE":
      if ((await receiveLock(request)).length > 0)
        throw new ServiceError("invalid", "DELETE removes the state. To unlock with it, end unlock_address in ?lock.");
      await deleteState(caller, app, lockId);
      return answer();
    default: {
      const bytes = await fetchState(caller, app);
      if (!bytes) return new Response(null, { status: 204, headers: JSON_HEADERS });
      const headers = { ...JSON_HEADERS, "content-md5": md5(bytes), "content-length": String(bytes.length) };
      return new Response(bytes as Uint8Array<ArrayBuffer>, { headers });
    }
  }
}

export async function handleBackendRequest(runtime: Runtime, request: Request): Promise<Response> {
  try {
    return await dispatch(runtime, request);
  } catch (error) {
    // The CLIs print only the status, so the log is where the cause can be found.
    if (isServiceError(error)) runtime.log.warn({ status: error.status }, `backend: ${error.message}`);
    const { status, headers, body } = errorResponse(runtime, error);
    if (status === 401) headers.set("www-authenticate", 'Basic realm="Statehouse"');
    return new Response(body, { status: status === 404 ? 500 : status, headers });
  }
}
