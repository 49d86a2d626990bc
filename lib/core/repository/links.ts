/** Each is null when the host, or the kind of forge that decides the path, is not known. */
import { formatAddress, parseRepository } from "./address";
import { type ForgeKind, hostedForges } from "./kinds";

const PAGES: Record<ForgeKind, { pullRequest: string; commit: string }> = {
  github: { pullRequest: "pull", commit: "commit" },
  gitlab: { pullRequest: "-/merge_requests", commit: "-/commit" },
  gitea: { pullRequest: "pulls", commit: "commit" },
  "azure-devops": { pullRequest: "pullrequest", commit: "commit" },
};

export function repositoryUrl(repository: string): string | null {
  const address = parseRepository(repository);
  return address?.form === "web" ? formatAddress(address) : null;
}

function pageUrl(repository: string, page: "pullRequest" | "commit", id: string, given?: ForgeKind): string | null {
  const url = repositoryUrl(repository);
  if (!url) return null;
  const kind = given ?? (url.includes("/_git/") ? "azure-devops" : hostedForges.get(new URL(url).host));
  return kind ? `${url}/${PAGES[kind][page]}/${id}` : null;
}

export function pullRequestUrl(repository: string, number: number, kind?: ForgeKind): string | null {
  return pageUrl(repository, "pullRequest", String(number), kind);
}

export function commitUrl(repository: string, commit: string, kind?: ForgeKind): string | null {
  return /^[0-9a-f]{7,64}$/i.test(commit) ? pageUrl(repository, "commit", commit, kind) : null;
}
