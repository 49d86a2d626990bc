import { formatAddress, parseAddress, parseRepository } from "@/lib/core/repository/address";
import type { Repository } from "./model";

/** Only the host and path are kept, since a password or token may be anywhere else in the address. */
export function webAddress(text: string | undefined): string | undefined {
  const address = text && /^https?:\/\//i.test(text) && parseAddress(text);
  return address ? formatAddress(address) : undefined;
}

/** From a git remote or a web address. A remote that is a folder gives nothing. */
export function repositoryAt(remote: string | undefined, path?: string): Repository | undefined {
  const address = remote && !/^\w:/.test(remote) ? parseRepository(remote) : null;
  // An `@` is left in the path when a password holds a slash that was not escaped.
  if (!address?.origin || address.path.some((segment) => segment.includes("@"))) return undefined;
  return { url: formatAddress(address), path: path ?? address.path.join("/") };
}

export function loginAt(forge: string | undefined, login: string | undefined): string | undefined {
  const address = webAddress(forge);
  return login && (address ? `${new URL(address).host}/${login}` : `@${login}`);
}
