/** The addresses of an app's pages. */

export function appPath(
  appId: string,
  view: { version?: string; resource?: string; path?: readonly (string | number)[] } = {},
): string {
  const query = new URLSearchParams();
  if (view.version) query.set("version", view.version);
  if (view.resource) query.set("resource", view.resource);
  if (view.path?.length) query.set("path", JSON.stringify(view.path));
  return `/apps/${appId}${query.size > 0 ? `?${query}` : ""}`;
}

/** Without `from`, against the readable version before `to`. */
export function diffPath(appId: string, to: string, from?: string | null): string {
  return `/apps/${appId}/diff?${from ? `from=${from}&` : ""}to=${to}`;
}

export function rollbackPath(appId: string, to: string): string {
  return `/apps/${appId}/rollback?to=${to}`;
}

/** The preview of restoring one resource or module. */
export function restorePath(appId: string, to: string, address: string): string {
  return `${rollbackPath(appId, to)}&${new URLSearchParams({ address })}`;
}

/** The preview of restoring what one write changed. */
export function undoPath(appId: string, versionId: string): string {
  return `/apps/${appId}/rollback?undo=${versionId}`;
}
