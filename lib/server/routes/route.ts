import type * as z from "zod";
import { authenticate } from "@/lib/access/auth/authenticate";
import { parseInput, readJson, refuseNul } from "@/lib/platform/http/body";
import { errorResponse, json } from "@/lib/platform/http/responses";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { currentRuntime } from "@/lib/platform/runtime/runtime";
import { refuseOtherSites } from "./other-sites";

/** Checks the request, and describes the route in the OpenAPI document. */
export interface RouteSpec<Query = unknown, Body = unknown> {
  summary: string;
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** Describes a raw body, which the handler reads itself once the caller is authorised. */
  upload?: string;
  /** Of a success. The default is 200. */
  status?: number;
  /** The answer's shape, for the document only. */
  response?: z.ZodType;
  /** Serves the dashboard's own screens, and may change between releases. */
  internal?: true;
}

export interface RouteInput<Query, Body> {
  context: Context;
  /** The dynamic segment of this name. */
  param(name: string): string;
  query: Query;
  body: Body;
  request: Request;
}

export interface RouteHandler {
  (request: Request, segment: { params: Promise<Record<string, string | string[]>> }): Promise<Response>;
  spec: RouteSpec;
}

/** An /api/v1 route. It signs the caller in before any of the body is read. Return JSON, or a Response. */
export function route<Query = undefined, Body = undefined>(
  spec: RouteSpec<Query, Body>,
  handle: (input: RouteInput<Query, Body>) => Promise<unknown>,
): RouteHandler {
  const handler = async (...[request, segment]: Parameters<RouteHandler>): Promise<Response> => {
    const runtime = currentRuntime();
    try {
      const context = await authenticate(runtime, request.headers);
      if (!context)
        throw new ServiceError("unauthenticated", "Sign in, or send a valid token as `Authorization: Bearer …`.");
      if (!["GET", "HEAD"].includes(request.method)) await refuseOtherSites(context, request);
      const params = await segment.params;
      const search = [...new URL(request.url).searchParams].map(([name, value]) => [name, refuseNul(value)]);
      const result = await handle({
        context,
        param: (name) => refuseNul(String(params[name])),
        query: (spec.query && parseInput(spec.query, Object.fromEntries(search))) as Query,
        body: (spec.body && parseInput(spec.body, await readJson(request))) as Body,
        request,
      });
      return result instanceof Response ? result : json(result ?? {}, spec.status);
    } catch (error) {
      return errorResponse(runtime, error);
    }
  };
  return Object.assign(handler, { spec });
}
