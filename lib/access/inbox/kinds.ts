/** Pure, so that the browser may import it. */

export const notificationKinds = [
  "request",
  "needed",
  "owned",
  "mention",
  "reply",
  "verdict",
  "apply-failed",
  "drift",
  "stale",
] as const;
export type NotificationKind = (typeof notificationKinds)[number];

export const kindLabels: Record<NotificationKind, string> = {
  request: "Someone asks you or your group for a review",
  needed: "A rule needs your approval, as an owner or in a group",
  owned: "A plan waits for review in an app that you own",
  mention: "Someone mentions you",
  reply: "Someone replies in a thread that you wrote in",
  verdict: "Someone gives or withdraws a verdict on your plan",
  "apply-failed": "An apply of your plan, or one that you ran, fails",
  drift: "Drift appears, changes or clears in an app that you own, or its check is overdue",
  stale: "A write to the state ends the approval of your plan",
};

export type DriftNews = "appeared" | "changed" | "returned" | "accepted" | "cleared" | "overdue";

export const toldVerdicts = ["approve", "request-changes", "withdrawn"] as const;
export type ToldVerdict = (typeof toldVerdicts)[number];

/** Whom a review is asked of: a person by their id, or a group by its name. */
export type Asked = `person:${string}` | `group:${string}`;

export function groupOf(asked: Asked | null): string | undefined {
  return asked?.startsWith("group:") ? asked.slice("group:".length) : undefined;
}
