import type * as z from "zod";
import { originOf } from "@/lib/access/auth/authenticate";
import type { Visit } from "@/lib/access/auth/refused-credentials";
import { type SignedIn, sessionCookie } from "@/lib/access/auth/sessions";
import { parseInput, readBody, readJson } from "@/lib/platform/http/body";
import { errorResponse, json } from "@/lib/platform/http/responses";
import { isServiceError, ServiceError } from "@/lib/platform/process/errors";
import { currentRuntime } from "@/lib/platform/runtime/runtime";
import { refuseOtherSites } from "./other-sites";

const BODY_LIMIT_KB = 16;

export interface AuthRequest {
  visit: Visit;
  request: Request;
  body<T>(schema: z.ZodType<T>): Promise<T>;
  /** The answer that sets the session's cookie. */
  welcome(session: SignedIn): Promise<Response>;
}

async function readSmallJson(request: Request): Promise<unknown> {
  const bytes = await readBody(request, BODY_LIMIT_KB * 1024).catch((error: unknown) => {
    if (!isServiceError(error, "too-large")) throw error;
    throw new ServiceError("too-large", `The request is larger than the limit of ${BODY_LIMIT_KB} KB.`);
  });
  return readJson(new Request(request.url, { method: "POST", body: bytes.toString() }));
}

export function noSuchEndpoint(): ServiceError {
  return new ServiceError("not-found", "There is no such route. Sign in with POST /api/auth/sign-in/email.");
}

/** An /api/auth route: open to anyone, but not to other sites. */
export function authEndpoint(
  handle: (input: AuthRequest) => Promise<Response>,
): (request: Request) => Promise<Response> {
  return async (request) => {
    const runtime = currentRuntime();
    try {
      const visit = { runtime, origin: originOf(request.headers) };
      if (request.method !== "GET") await refuseOtherSites(visit, request);
      return await handle({
        visit,
        request,
        body: async (schema) => parseInput(schema, await readSmallJson(request)),
        async welcome(session) {
          const response = json({ user: session.user });
          response.headers.append("set-cookie", await sessionCookie(runtime, request.headers, session));
          return response;
        },
      });
    } catch (error) {
      return errorResponse(runtime, error);
    }
  };
}
