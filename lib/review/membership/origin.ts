/** Where a submit says that it comes from. Pure. */
import { repositoryKey, withoutCredentials } from "@/lib/core/repository/address";
import { parsePullRequestUrl, pullRequestNumber } from "@/lib/core/repository/pull-request";
import type { TypedText } from "@/lib/core/secrets/typed";

export interface SetOrigin<Text extends string = TypedText> {
  repositoryKey: string;
  repository: string | null;
  ref: Text;
  pullRequest: number | null;
  commit: string | null;
}

interface OriginTexts<Text> {
  repository?: string | null;
  ref: Text;
  /** Its address. */
  pullRequest?: string | null;
  /** A hash, or an address that ends in one. */
  commit?: string | null;
}

export function commitOf(given: string | null | undefined): string | null {
  return given ? (/(?:^|\/)([0-9a-f]{7,64})\/?$/i.exec(given)?.[1]?.toLowerCase() ?? given) : null;
}

/** Either may be abbreviated. */
export function sameCommit(a: string | null, b: string | null): boolean {
  if (a === null || b === null || a === b) return a === b;
  return [a, b].every((hash) => /^[0-9a-f]{7,}$/.test(hash)) && (a.startsWith(b) || b.startsWith(a));
}

export function originOf<Text extends string>(texts: OriginTexts<Text>): SetOrigin<Text> {
  const linked = parsePullRequestUrl(texts.pullRequest ?? texts.ref);
  const repository = texts.repository ? withoutCredentials(texts.repository) : (linked?.repository ?? null);
  return {
    repository,
    repositoryKey: repository ? repositoryKey(repository) : "",
    ref: texts.ref,
    pullRequest: linked?.number ?? pullRequestNumber(texts.ref),
    commit: commitOf(texts.commit),
  };
}
