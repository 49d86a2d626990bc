/** The addresses of the estate's pages. */

export type Params = Record<string, string | readonly string[] | null | undefined | false>;

/** Leaves out empty parameters, and repeats one that is a list. */
export function withParams(path: string, params: Params): string {
  const query = new URLSearchParams(
    Object.entries(params).flatMap(([name, values]) => [values || []].flat().map((value) => [name, value])),
  );
  return query.size > 0 ? `${path}?${query}` : path;
}

export function resourceHistoryPath(appId: string, resource: string, version?: string | null): string {
  return withParams(`/apps/${appId}/resource`, { resource, version });
}

export function searchPath(q: string): string {
  return withParams("/search", { q });
}

/** A search filter, quoted where its value needs it. */
export function searchFilter(name: string, value: string): string {
  return `${name}:${/[\s"]/.test(value) ? `"${value.replace(/["\\]/g, "\\$&")}"` : value}`;
}
