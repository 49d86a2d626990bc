/** Describes /api/v1 from the schemas that its routes check requests and type answers with. */
import * as z from "zod";
import type { RouteSpec } from "@/lib/server/routes/route";
import manifest from "@/package.json" with { type: "json" };

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"] as const;

export type RouteModule = Partial<Record<(typeof METHODS)[number], { spec?: RouteSpec }>>;

export interface RouteFile {
  /** Ends like `v1/apps/[appId]/route.ts`. */
  file: string;
  handlers: RouteModule;
}

type JsonSchema = z.core.JSONSchema.BaseSchema;
type Components = Record<string, unknown>;

const errorSchema = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

/** A recursive schema refers to its own root, which inside the document must be a named component. */
function toSchema(schema: z.ZodType, io: "input" | "output", name: string, components: Components): JsonSchema {
  const { $schema: _dialect, ...converted } = z.toJSONSchema(schema, {
    io,
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      if (zodSchema._zod.def.type === "date") Object.assign(jsonSchema, { type: "string", format: "date-time" });
      // Answers may gain fields.
      if (io === "output" && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  });
  const text = JSON.stringify(converted);
  if (!text.includes('"$ref":"#')) return converted;
  const rooted: JsonSchema = JSON.parse(text.replaceAll('"$ref":"#', `"$ref":"#/components/schemas/${name}`));
  components[name] = rooted;
  return rooted;
}

function asJson(schema: object): object {
  return { "application/json": { schema } };
}

function describeOperation(method: string, path: string, spec: RouteSpec, components: Components): object {
  const words = path.replaceAll("{", "by/").match(/[a-z0-9]+/gi) ?? [];
  const id = method.toLowerCase() + words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
  const query = spec.query && toSchema(spec.query, "input", `${id}Query`, components);
  const inPath = [...path.matchAll(/\{(.+?)\}/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
  const inQuery = Object.entries(query?.properties ?? {}).map(([name, schema]) => ({
    name,
    in: "query",
    required: query?.required?.includes(name) ?? false,
    schema,
  }));
  const body = spec.body && {
    required: !spec.body.safeParse({}).success,
    content: asJson(toSchema(spec.body, "input", `${id}Body`, components)),
  };
  const upload = spec.upload ? { description: spec.upload, required: true, content: asJson({}) } : undefined;
  const content = {
    ...(spec.response && asJson(toSchema(spec.response, "output", `${id}Answer`, components))),
    ...Object.fromEntries((spec.file ?? []).map((type) => [type, {}])),
  };
  return {
    operationId: id,
    summary: spec.summary,
    tags: words.slice(0, 1),
    parameters: [...inPath, ...inQuery],
    ...((body ?? upload) && { requestBody: body ?? upload }),
    responses: {
      [spec.status ?? 200]: { description: "Success", content },
      ...(spec.accepted && { 202: { description: "Accepted, and not yet done", content } }),
      default: { $ref: "#/components/responses/Error" },
    },
  };
}

function pathOf(file: string): string {
  return file.replace(/^.*?v1(?=\/)|\/route\.ts$|\/\([^/]*\)/g, "").replace(/\[+(?:\.\.\.)?(.+?)\]+/g, "{$1}");
}

export function openApiDocument(files: RouteFile[]): object {
  const schemas: Components = {};
  const paths: Record<string, object> = {};
  for (const { file, handlers } of files) {
    const path = pathOf(file);
    for (const method of METHODS) {
      const spec = handlers[method]?.spec;
      if (!spec || spec.internal) continue;
      paths[path] = { ...paths[path], [method.toLowerCase()]: describeOperation(method, path, spec, schemas) };
    }
  }
  const refusal = {
    description: "400 bad input, 401 not signed in, 403 not allowed, 404 absent, 409 changed or locked, 503 try again",
    content: asJson(toSchema(errorSchema, "output", "Error", schemas)),
  };
  return {
    openapi: "3.1.0",
    info: { title: "Statehouse", version: manifest.version, description: manifest.description },
    servers: [{ url: "/api/v1" }],
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      responses: { Error: refusal },
      schemas,
    },
  };
}
