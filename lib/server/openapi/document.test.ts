import { expect, test } from "vitest";
import * as z from "zod";
import { pageQuery } from "@/lib/platform/http/paging";
import { openApiDocument } from "./document";

const tree = z.object({
  at: z.date(),
  get children() {
    return z.array(tree);
  },
});

const document = JSON.parse(
  JSON.stringify(
    openApiDocument([
      {
        file: "../v1/apps/[appId]/notes/route.ts",
        handlers: {
          GET: { spec: { summary: "List", query: pageQuery.extend({ q: z.string() }), response: tree } },
          POST: { spec: { summary: "Add", body: z.object({ text: z.string().max(9) }), status: 201 } },
          PUT: {
            spec: { summary: "Ask", response: z.object({ id: z.string() }), file: ["text/csv"], accepted: () => true },
          },
          DELETE: { spec: { summary: "For a screen", internal: true } },
        },
      },
    ]),
  ),
);
const { get, post, put, ...others } = document.paths["/apps/{appId}/notes"];

test("a route's schemas become its parameters, body and answer", () => {
  expect(get.parameters).toMatchObject([
    { name: "appId", in: "path", required: true },
    { name: "limit", in: "query", required: false, schema: { default: 100, maximum: 1000 } },
    { name: "cursor", required: false },
    { name: "q", required: true },
  ]);
  expect(post.requestBody).toMatchObject({
    required: true,
    content: { "application/json": { schema: { properties: { text: { maxLength: 9 } } } } },
  });
  expect(Object.keys(post.responses)).toEqual(["201", "default"]);
});

test("a file's media type is listed beside the JSON, and so is an answer that is only accepted", () => {
  expect(Object.keys(put.responses[200].content)).toEqual(["application/json", "text/csv"]);
  expect(put.responses[202].content).toEqual(put.responses[200].content);
});

test("routes that only serve a screen are left out", () => {
  expect(others).toEqual({});
});

test("a recursive schema refers to a component of the document", () => {
  const { properties } = get.responses[200].content["application/json"].schema;
  expect(properties.children.items.$ref).toBe("#/components/schemas/getAppsByAppIdNotesAnswer");
  expect(document.components.schemas.getAppsByAppIdNotesAnswer.properties.at.format).toBe("date-time");
});
