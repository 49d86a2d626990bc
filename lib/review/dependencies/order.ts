/** The order of apply. Pure. */

/** What each thing needs directly. */
export type Needs = ReadonlyMap<string, Iterable<string>>;

function reachedFrom(start: string, needs: Needs): Set<string> {
  const reached = new Set(needs.get(start));
  for (const name of reached) for (const next of needs.get(name) ?? []) reached.add(next);
  return reached;
}

/**
 * For each of `names`, those of them that it needs, directly or through anything else. Two that need each other wait for
 * neither, or nothing could ever be applied.
 */
export function predecessors(names: readonly string[], needs: Needs): Map<string, string[]> {
  const reached = new Map(names.map((name) => [name, reachedFrom(name, needs)]));
  const precedes = (earlier: string, later: string): boolean =>
    Boolean(reached.get(later)?.has(earlier) && !reached.get(earlier)?.has(later));
  return new Map(names.map((name) => [name, names.filter((other) => precedes(other, name))]));
}

/** Step 0 waits for nothing, and each later step only for earlier ones. */
export function stepsOf(before: ReadonlyMap<string, readonly string[]>): Map<string, number> {
  const steps = new Map<string, number>();
  // Whatever precedes a thing has fewer predecessors than it has, so it is met first.
  for (const [name, earlier] of [...before].sort(([, a], [, b]) => a.length - b.length))
    steps.set(name, Math.max(-1, ...earlier.map((other) => steps.get(other) ?? 0)) + 1);
  return steps;
}
