/**
 * One order, oldest first, for the versions in a fresh listing and those known before. The listing decides for what it
 * holds. A version that the bucket has lost stays just after the known one that it followed.
 */
export function mergeOrder(known: readonly string[], listed: readonly string[]): string[] {
  const inListing = new Set(listed);
  const lostAfter = new Map<string | undefined, string[]>();
  let anchor: string | undefined;
  for (const id of known) {
    if (inListing.has(id)) anchor = id;
    else if (!lostAfter.get(anchor)?.push(id)) lostAfter.set(anchor, [id]);
  }
  return (lostAfter.get(undefined) ?? []).concat(listed.flatMap((id) => [id, ...(lostAfter.get(id) ?? [])]));
}
