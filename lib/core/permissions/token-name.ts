const MARK = " (token)";

/** A token may be given any name, a person's included. */
export function asToken(name: string): string {
  return name.endsWith(MARK) ? name : name + MARK;
}

/** People are named by their email addresses. */
export function looksLikeAddress(name: string): boolean {
  return name.normalize("NFKC").includes("@");
}
