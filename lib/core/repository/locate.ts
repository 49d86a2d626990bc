/** Which connection a repository belongs to. A token is only ever used for the repositories found here. */
import { type Address, formatAddress, parseAddress, parseRepository } from "./address";
import { type ForgeKind, hostedForges } from "./kinds";

interface Connection {
  kind: ForgeKind;
  url: string;
}

export interface Located<Forge> {
  forge: Forge;
  /** The repository's web address, however it was spelled. */
  url: string;
  /** Where the forge is installed. The connection's own address may go on to name an owner. */
  root: string;
  /** Below the root. */
  path: string[];
}

function startsWith(path: string[], start: string[]): boolean {
  return start.every((segment, position) => segment.toLowerCase() === path[position]?.toLowerCase());
}

/** GitHub and the public services are never installed under a path, so there a path names an owner. */
export function forgeRoot({ kind, url }: Connection): string {
  const { origin, host } = new URL(url);
  return kind === "github" || (kind !== "azure-devops" && hostedForges.has(host)) ? origin : url;
}

function isOnHost({ form, origin }: Address, url: string): boolean {
  if (origin === null) return true;
  return form === "ssh"
    ? new URL(origin).hostname === new URL(url).hostname
    : new URL(origin).host === new URL(url).host;
}

/** The path of its web address. SSH and bare spellings leave out where the forge is installed. */
function webPath({ form, path }: Address, kind: ForgeKind, root: string[]): string[] {
  if (form === "web") return path;
  if (kind !== "azure-devops") return [...root, ...path];
  const marked = path.includes("_git") ? path : [...path.slice(0, -1), "_git", ...path.slice(-1)];
  return marked.length > 3 && startsWith(marked, root) ? marked : [...root, ...marked];
}

function namesRepository(kind: ForgeKind, path: string[]): boolean {
  if (kind === "azure-devops") return path.at(-2) === "_git";
  return kind === "gitlab" ? path.length >= 2 && !path.includes("-") : path.length === 2;
}

function locateOn<Forge extends Connection>(forge: Forge, address: Address): Located<Forge>[] {
  const root = forgeRoot(forge);
  const [scope, installed] = [parseAddress(forge.url), parseAddress(root)];
  if (!scope || !installed || !isOnHost(address, forge.url)) return [];
  const full = webPath(address, forge.kind, installed.path);
  const path = full.slice(installed.path.length);
  if (!startsWith(full, scope.path) || !namesRepository(forge.kind, path)) return [];
  return [{ forge, root, path, url: formatAddress({ origin: root, path }) }];
}

/** The connection with the most specific address. None, if that leaves doubt. */
export function locateRepository<Forge extends Connection>(forges: Forge[], repository: string): Located<Forge> | null {
  const address = parseRepository(repository);
  if (!address || (address.form === "bare" && forges.length !== 1)) return null;
  const found = forges.flatMap((forge) => locateOn(forge, address));
  const isWithin = (inner: Forge, outer: Forge): boolean =>
    `${inner.url}/`.toLowerCase().startsWith(`${outer.url}/`.toLowerCase());
  if (address.form === "ssh" && new Set(found.map(({ root }) => root)).size > 1) return null;
  return found.find(({ forge }) => found.every((other) => isWithin(forge, other.forge))) ?? null;
}
