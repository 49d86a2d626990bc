import { HANDLE_FORMS, readHandle } from "@/lib/core/people/handles";
import type { Origin } from "./model";

export interface OriginOptions {
  title?: string;
  author?: string;
  repository?: string;
  ref?: string;
  commit?: string;
  pullRequest?: string;
  ciUrl?: string;
}

/** An unset CI variable gives an empty one, which would let the author approve. */
function checkedAuthor(given: string): string {
  const author = readHandle(given);
  if (author) return author;
  const fault = given.trim() ? `must be ${HANDLE_FORMS}` : "is empty";
  throw new Error(`--author ${fault}. Leave it out, and the author is found from CI or git.`);
}

/** What `plan submit` says of a plan: each option that was given, and otherwise what was detected. */
export function withDetected(
  given: OriginOptions,
  origin: Origin,
): OriginOptions & { detectedTitle?: string; detectedAuthors?: string } {
  const { pullRequest, authors } = origin;
  return {
    title: given.title,
    detectedTitle: origin.title,
    repository: given.repository || origin.repository?.url,
    ref: given.ref ?? (pullRequest ? `pull/${pullRequest.number}` : origin.branch),
    commit: given.commit || origin.headCommit,
    pullRequest: given.pullRequest || pullRequest?.url,
    ciUrl: given.ciUrl || origin.runUrl,
    ...(given.author === undefined
      ? { detectedAuthors: authors.join(",") || undefined }
      : { author: checkedAuthor(given.author) }),
  };
}
