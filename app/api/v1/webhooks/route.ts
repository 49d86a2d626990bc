import * as z from "zod";
import { createWebhook, listWebhooks, newWebhook, webhookJson } from "@/lib/access/notifications/webhooks";
import { pageOf, pageQuery, slicePage } from "@/lib/platform/http/paging";
import { route } from "@/lib/server/routes/route";

export const GET = route(
  { summary: "List the webhooks", query: pageQuery, response: pageOf(webhookJson) },
  async ({ context, query }) => slicePage(await listWebhooks(context), query),
);

export const POST = route(
  { summary: "Add a webhook", body: newWebhook, status: 201, response: webhookJson.extend({ secret: z.string() }) },
  ({ context, body }) => createWebhook(context, body),
);
