import type { Repository } from "./model";

/** Only the host and path are kept, since a password or token may be anywhere else in the address. */
export function webAddress(text: string | undefined): string | undefined {
  const url = text && URL.canParse(text) ? new URL(text) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url.origin + url.pathname.replace(/\/+$/, "") : undefined;
}

/** An SSH port says nothing of the web server's. Azure DevOps lays out its SSH paths differently. */
function sshAsWeb(remote: string): string | undefined {
  const url = /^(?:git\+)?(?:ssh|git):\/\//.test(remote) && URL.canParse(remote) ? new URL(remote) : undefined;
  const [, host = url?.hostname, path = url?.pathname] =
    /^(?:.*@)?([\w.-]{2,}):(?!\/\/)([^@]+)$/.exec(url ? "" : remote) ?? [];
  if (!host || !path) return undefined;
  const azure = /^(ssh\.dev\.azure|vs-ssh\.visualstudio)\.com$/.test(host) && /^\/?v3\/(.+)\/([^/]+)$/.exec(path);
  return azure ? `https://dev.azure.com/${azure[1]}/_git/${azure[2]}` : `https://${host}/${path.replace(/^\//, "")}`;
}

/** From a git remote or a web address. A remote that is a folder gives nothing. */
export function repositoryAt(remote: string | undefined, path?: string): Repository | undefined {
  if (!remote) return undefined;
  const url = webAddress(/^https?:/i.test(remote) ? remote : sshAsWeb(remote))?.replace(/\.git$/, "");
  const own = url && new URL(url).pathname.slice(1);
  // An `@` is left in the path when a password holds a slash that was not escaped.
  return url && own && !own.includes("@") ? { url, path: path ?? own } : undefined;
}

export function loginAt(forge: string | undefined, login: string | undefined): string | undefined {
  const address = webAddress(forge);
  return login && (address ? `${new URL(address).host}/${login}` : `@${login}`);
}
