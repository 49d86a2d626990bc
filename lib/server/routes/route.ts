import type * as z from "zod";
import { authenticate } from "@/lib/access/auth/authenticate";
import { parseInput, readJson, refuseNul } from "@/lib/platform/http/body";
import { errorResponse, json } from "@/lib/platform/http/responses";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { currentRuntime } from "@/lib/platform/runtime/runtime";
import type { Promised, Sendable, ViewModel } from "./answer";
import { refuseOtherSites } from "./other-sites";

interface RequestSpec<Query, Body> {
  summary: string;
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** Describes a raw body, which the handler reads itself once the caller is authorised. */
  upload?: string;
}

interface AnswerSpec<Answer, File extends string> {
  /** The shape of a JSON answer. */
  response?: z.ZodType<Answer>;
  /** In place of `response`, for an internal route. */
  view?: ViewModel<Answer>;
  /** The media types of an answer that is a file or a stream. The handler then makes the `Response`. */
  file?: readonly [File, ...File[]];
  /** Of a success. The default is 200. */
  status?: number;
  /** Makes the status 202, for an answer whose work is still to be done. */
  accepted?(answer: NoInfer<Answer>): boolean;
  /** Serves the dashboard's own screens, and may change between releases. */
  internal?: true;
}

/** Checks the request, types the handler, and describes the route in the OpenAPI document. */
export type RouteSpec<Query = unknown, Body = unknown, Answer = unknown, File extends string = string> = RequestSpec<
  Query,
  Body
> &
  AnswerSpec<Answer, File> &
  ({ response: object } | { file: object } | { view: object; internal: true });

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

/** An /api/v1 route. It signs the caller in before any of the body is read. */
export function route<
  Query = undefined,
  Body = undefined,
  Answer = never,
  File extends string = never,
  Result extends Promised<Answer, File> = never,
>(
  spec: RouteSpec<Query, Body, Answer, File>,
  handle: (input: RouteInput<Query, Body>) => Promise<Result & NoInfer<Sendable<Result, Promised<Answer, File>>>>,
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
      const result: unknown = await handle({
        context,
        param: (name) => refuseNul(String(params[name])),
        query: (spec.query && parseInput(spec.query, Object.fromEntries(search))) as Query,
        body: (spec.body && parseInput(spec.body, await readJson(request))) as Body,
        request,
      });
      if (result instanceof Response) return result;
      return json(result ?? {}, spec.accepted?.(result as Answer) ? 202 : spec.status);
    } catch (error) {
      return errorResponse(runtime, error);
    }
  };
  return Object.assign(handler, { spec });
}
