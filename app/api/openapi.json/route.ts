/// <reference types="next" />
import { json } from "@/lib/platform/http/responses";
import { openApiDocument, type RouteModule } from "@/lib/server/openapi/document";

export const dynamic = "force-dynamic";

/** Gathered by the bundler, so a new route is described without being listed anywhere. */
const routeFiles = import.meta.glob<RouteModule>("../v1/**/route.ts");

let document: object | undefined;

export async function GET(): Promise<Response> {
  document ??= openApiDocument(
    await Promise.all(Object.entries(routeFiles).map(async ([file, load]) => ({ file, handlers: await load() }))),
  );
  return json(document);
}
