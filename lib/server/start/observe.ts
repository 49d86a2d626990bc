/** Turns requests, and whatever Next.js prints, into log lines and metrics. */

import type { IncomingMessage, ServerResponse } from "node:http";
import type { Logger } from "pino";
import { countRequest } from "@/lib/admin/operations/request-counts";
import { describeError } from "@/lib/platform/process/errors";
import { requestFields } from "@/lib/platform/process/log";
import { withPrecedence } from "@/lib/platform/process/precedence";
import { isUrgentPath, urgently } from "@/lib/platform/process/urgency";
import type { Runtime } from "@/lib/platform/runtime/runtime";

const NEXT_META = Symbol.for("NextInternalRequestMeta");

type RoutedRequest = IncomingMessage & { [NEXT_META]?: { match?: { definition?: { pathname?: string } } } };

/** The pattern, such as `/apps/[appId]`. The path itself may hold a token or a user's text. */
function routeOf(request: RoutedRequest): string {
  return request[NEXT_META]?.match?.definition?.pathname ?? "other";
}

export function observeRequest(
  runtime: Runtime,
  request: IncomingMessage,
  response: ServerResponse,
  answer: () => Promise<void>,
): void {
  const started = performance.now();
  const { method = "GET" } = request;
  const fields = (): object => ({ method, route: routeOf(request) });
  response.once("finish", () => {
    const [status, ms] = [response.statusCode, performance.now() - started];
    countRequest(runtime, { method, route: routeOf(request), status }, ms / 1000);
    runtime.log[status >= 500 ? "warn" : "debug"]({ ...fields(), status, ms: Math.round(ms) }, "request");
  });
  if (method !== "GET" && method !== "HEAD") response.once("close", runtime.jobs.stir);
  const inTurn = (): Promise<void> => withPrecedence(answer);
  requestFields.run(fields, () =>
    (isUrgentPath(request.url ?? "") ? urgently(inTurn) : inTurn()).catch((error: unknown) => {
      runtime.log.error(describeError(error));
      response.destroy();
    }),
  );
}

/** Next.js prints a failed page's error whole, with a failed query's parameters, and knows no other way to log. */
export function captureConsole(log: Logger): void {
  const levels = { error: "error", warn: "warn", info: "debug", log: "debug" } as const;
  for (const [method, level] of Object.entries(levels)) {
    console[method as keyof typeof levels] = (...parts: unknown[]) => {
      const error = parts.find((part): part is Error & { digest?: string } => part instanceof Error);
      const words = parts.filter((part) => typeof part === "string").join(" ");
      // The error page shows the digest, so that a report can be matched to its line.
      if (error) log[level]({ error: error.name, digest: error.digest }, describeError(error));
      else if (words.trim() && !words.includes("Running next.config")) log[level](words.trim());
    };
  }
}
