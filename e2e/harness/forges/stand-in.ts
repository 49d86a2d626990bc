/** What the stand-ins for GitHub, GitLab and Azure DevOps share: a loopback server, and one repository's data. */
import { createHash } from "node:crypto";
import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import * as z from "zod";
import type { ForgeKind } from "@/lib/core/repository/kinds";
import { fixture } from "../installation";
import { startReceiver } from "../receiver";
import { uniqueName } from "../tools";

export interface Pull {
  number: number;
  state: "open" | "merged" | "closed";
  branch: string;
  /** Each head that it has had. */
  pushes: string[];
  mergeCommit?: string;
  fork?: boolean;
  /** GitLab's head pipeline. */
  pipeline?: { id: number; sha: string; ref: string; parents?: string[] };
}

export interface World {
  url: string;
  token: string;
  pulls: Pull[];
  /** In the forge's own words, oldest first. */
  statuses: { commit: string; state: string; description: string; url: string; pipeline?: number }[];
  comments: { id: number; pull: number; body: string; deleted?: boolean }[];
  /** What the real service would have refused or done harm with. */
  faults: string[];
}

export interface Request {
  method: string;
  path: string;
  query: URLSearchParams;
  // biome-ignore lint/suspicious/noExplicitAny: each route holds it to a schema
  body: any;
  headers: IncomingHttpHeaders;
}

export type Answer = [status: number, body: unknown, headers?: Record<string, string>];
export type Route = [method: string, path: RegExp, answer: (request: Request, ...groups: string[]) => Answer];

export interface Imitation {
  kind: ForgeKind;
  /** After the origin, in the connection's address and then in the repository's. */
  paths: [forge: string, repository: string];
  /** Its words for pending, success and failure. */
  states: [string, string, string];
  /** The answer to a request without the token. */
  refusal(request: Request, world: World): Answer | undefined;
  routes(world: World): Route[];
}

export interface StandIn extends World {
  connection: { kind: ForgeKind; url: string; token: string };
  repository: string;
  requests: Request[];
  /** Sees each request first. `act` does what the forge would, whenever it is called. "drop" gives no answer. */
  intercept?: (request: Request, act: () => Answer) => Answer | "drop" | undefined | Promise<Answer | "drop">;
  open(changes?: Partial<Pull>): Pull;
  close(): void;
}

export const NOT_FOUND: Answer = [404, { message: "Not Found" }];

export const hash = (seed: string = uniqueName("commit")): string => createHash("sha1").update(seed).digest("hex");
export const headOf = ({ pushes }: Pull): string => pushes.at(-1)!;

export function schemasOf<T = z.core.JSONSchema.JSONSchema>(kind: ForgeKind): Record<string, T> {
  return JSON.parse(fixture(`forges/${kind}.json`).toString());
}

export function heldTo<T>(schema: z.core.JSONSchema.JSONSchema | undefined, value: T): T {
  z.fromJSONSchema(schema!).parse(value);
  return value;
}

export function pageOf<T>(items: T[], query: URLSearchParams): T[] {
  const size = Math.min(Number(query.get("per_page") ?? 20), 100);
  return items.slice(size * (Number(query.get("page") ?? 1) - 1)).slice(0, size);
}

export async function startStandIn(imitation: Imitation): Promise<StandIn> {
  function act(request: Request): Answer {
    try {
      const refusal = imitation.refusal(request, standIn);
      if (refusal) return refusal;
      for (const [method, pattern, answer] of imitation.routes(standIn)) {
        const match = method === request.method ? pattern.exec(request.path) : null;
        if (match) return answer(request, ...match.slice(1));
      }
      return NOT_FOUND;
    } catch (error) {
      standIn.faults.push(`${request.method} ${request.path}: ${(error as Error).message}`);
      return [422, { message: "Validation Failed" }];
    }
  }

  async function respond(response: ServerResponse, count: number): Promise<void> {
    const { path, body, headers } = receiver.requests[count - 1]!;
    const { pathname, searchParams } = new URL(path, receiver.url);
    const request = {
      method: response.req.method!,
      path: pathname,
      query: searchParams,
      headers,
      body: body && JSON.parse(body),
    };
    standIn.requests.push(request);
    const answer = (await standIn.intercept?.(request, () => act(request))) ?? act(request);
    if (answer === "drop") response.destroy();
    else
      response
        .writeHead(answer[0], { "content-type": "application/json", ...answer[2] })
        .end(JSON.stringify(answer[1]));
  }

  const receiver = await startReceiver(respond);
  const url = receiver.url + imitation.paths[0];
  const token = uniqueName("token");
  const standIn: StandIn = {
    url,
    token,
    connection: { kind: imitation.kind, url, token },
    repository: url + imitation.paths[1],
    pulls: [],
    statuses: [],
    comments: [],
    faults: [],
    requests: [],
    open(changes) {
      const number = standIn.pulls.length + 1;
      const pull: Pull = { number, state: "open", branch: `feature/${number}`, pushes: [hash()], ...changes };
      standIn.pulls.push(pull);
      return pull;
    },
    close: receiver.close,
  };
  return standIn;
}
