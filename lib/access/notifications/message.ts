/** What a webhook is sent. */
import { createHmac } from "node:crypto";
import type { WebhookFormat } from "./events";
import type { Delivery } from "./tables";

const SLACK_TEXT_LIMIT = 2000;

export interface Message {
  body: string;
  headers: Record<string, string>;
}

/** Slack reads `<…>` as a link or a mention. */
function slackEscaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function slackBody(text: string, url: string, links: { label: string; url: string }[] = []): unknown {
  const linked = [{ label: "Open in Statehouse", url }, ...links]
    .map((link) => `<${link.url}|${slackEscaped(link.label)}>`)
    .join(" · ");
  const line = text.replace(/\s+/g, " ").slice(0, SLACK_TEXT_LIMIT);
  return {
    text: `${slackEscaped(line)} ${linked}`,
    unfurl_links: false,
    // Plain text, so that a title can neither format the message nor link anywhere.
    blocks: [
      { type: "section", text: { type: "plain_text", text: line, emoji: false } },
      { type: "context", elements: [{ type: "mrkdwn", text: linked, verbatim: true }] },
    ],
  };
}

export function messageOf(
  { id, notice, createdAt }: Pick<Delivery, "id" | "notice" | "createdAt">,
  to: { format: WebhookFormat; secret: string; publicUrl: string },
): Message {
  const { event, app, text, path, data = {} } = notice;
  const url = to.publicUrl + path;
  const links = notice.links?.map((link) => ({ label: link.label, url: to.publicUrl + link.path }));
  const body = JSON.stringify(
    to.format === "slack"
      ? slackBody(text, url, links)
      : { id, event, at: createdAt.toISOString(), app, text, url, links, data },
  );
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac("sha256", to.secret).update(`${timestamp}.${body}`).digest("hex");
  return {
    body,
    headers: {
      "content-type": "application/json",
      "user-agent": "statehouse",
      "x-statehouse-delivery": id,
      "x-statehouse-event": event,
      "x-statehouse-timestamp": timestamp,
      "x-statehouse-signature": `sha256=${signature}`,
    },
  };
}
