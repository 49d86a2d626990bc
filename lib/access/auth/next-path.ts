const BASE = "http://statehouse.invalid";

/** Where to go after signing in: a page of this site, whatever was asked for. */
export function safeNextPath(next: string | null | undefined): string {
  if (!next?.startsWith("/") || !URL.canParse(next, BASE)) return "/";
  const { origin, pathname, search, hash } = new URL(next, BASE);
  // `/.//host` is on this site, but its path read again is not.
  if (origin !== BASE || /^\/(\/|api\/|sign-in\b)/.test(pathname)) return "/";
  return pathname + search + hash;
}
