import type { Path } from "@/lib/core/terraform/value";

/** Paths, asked about in time that does not grow with their number. As in `startsWith`, `0` and `"0"` are one step. */
export class PathSet {
  private isMember = false;
  private readonly below = new Map<string, PathSet>();

  constructor(paths: Iterable<Path> = []) {
    for (const path of paths) {
      let node: PathSet = this;
      for (const step of path) {
        const next = node.below.get(String(step)) ?? new PathSet();
        node.below.set(String(step), next);
        node = next;
      }
      node.isMember = true;
    }
  }

  /** The first member on the way down `path`, or else what stands at its end. */
  private follow(path: Path): PathSet | undefined {
    let node: PathSet | undefined = this;
    for (const step of path) {
      if (!node || node.isMember) break;
      node = node.below.get(String(step));
    }
    return node;
  }

  /** `path` lies at or below a member. */
  covers(path: Path): boolean {
    return this.follow(path)?.isMember === true;
  }

  /** `path` lies at, below or above a member. */
  overlaps(path: Path): boolean {
    const node = this.follow(path);
    return node !== undefined && (node.isMember || node.below.size > 0);
  }
}
