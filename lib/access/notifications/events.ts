export const notificationEvents = [
  "review-wanted",
  "verdict",
  "comment",
  "applied",
  "apply-failed",
  "unreviewed-write",
  "rollback",
  "drift",
  "drift-overdue",
] as const;

export type NotificationEvent = (typeof notificationEvents)[number];

export const eventLabels: Record<NotificationEvent | "test", string> = {
  "review-wanted": "Review wanted",
  verdict: "Verdict",
  comment: "Comment",
  applied: "Applied",
  "apply-failed": "Failed apply",
  "unreviewed-write": "Unreviewed write",
  rollback: "Rollback",
  drift: "Drift",
  "drift-overdue": "Overdue drift check",
  test: "Test",
};

export const webhookFormats = ["json", "slack"] as const;
export type WebhookFormat = (typeof webhookFormats)[number];

export interface Notice {
  event: NotificationEvent | "test";
  app: { id: string; key: string; name: string } | null;
  /** A plain sentence. Like `data`, it holds no attribute value, unless an apply's masked error quotes one. */
  text: string;
  /** The page it is about, such as `/plans/…`. */
  path: string;
  /** More pages, under labels of our own. */
  links?: { label: string; path: string }[];
  data?: Record<string, string | number | boolean | string[] | null | undefined>;
}
