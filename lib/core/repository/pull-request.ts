import { formatAddress, parseAddress } from "./address";

const NUMBER = "0*([1-9]\\d{0,8})";
const REFS = [
  `[#!]?${NUMBER}`,
  `(?:pr|mr|pull|pull-request|merge-request)[-/ ]?[#!]?${NUMBER}`,
  `(?:refs/)?(?:remotes/)?(?:pull|merge-requests)/${NUMBER}/(?:head|merge|train)`,
  // GITHUB_REF_NAME on a pull request.
  `${NUMBER}/merge`,
].map((pattern) => new RegExp(`^${pattern}$`, "i"));

const PAGE = new RegExp(`^(.+?)/(?:pulls?|(?:-/)?merge_requests|pullrequest)/${NUMBER}(?:/[^/]+){0,2}$`, "i");

/** The repository's web address and the number, from the address of a pull request's page. */
export function parsePullRequestUrl(url: string): { repository: string; number: number } | null {
  const address = parseAddress(url);
  if (address?.form !== "web") return null;
  const [, path, number] = PAGE.exec(address.path.join("/")) ?? [];
  if (!path?.includes("/")) return null;
  return { repository: formatAddress({ ...address, path: path.split("/") }), number: Number(number) };
}

/** Null when the ref is a branch, or anything else that names no pull request. */
export function pullRequestNumber(ref: string): number | null {
  const number = REFS.map((pattern) => pattern.exec(ref.trim())?.[1]).find(Boolean);
  return number ? Number(number) : (parsePullRequestUrl(ref)?.number ?? null);
}
