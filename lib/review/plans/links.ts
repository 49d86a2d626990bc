/** Without a revision, the latest. With `since`, what changed from that revision. */
export function planPath(planId: string, view: { revision?: number; since?: number } = {}): string {
  const query = new URLSearchParams();
  if (view.revision) query.set("revision", String(view.revision));
  if (view.since) query.set("since", String(view.since));
  return `/plans/${planId}${query.size > 0 ? `?${query}` : ""}`;
}
