/** A repository as people write it: a web address, a clone URL, or `owner/repo`. */
import { hostedForges } from "./kinds";

export interface Address {
  form: "web" | "ssh" | "bare";
  /** Null when bare. For SSH it is a guess, since the web server's port is not known. */
  origin: string | null;
  /** Decoded segments. */
  path: string[];
}

const SAME_SERVICE: ReadonlyMap<string, string> = new Map([
  ["www.github.com", "github.com"],
  ["ssh.github.com", "github.com"],
  ["www.gitlab.com", "gitlab.com"],
  ["altssh.gitlab.com", "gitlab.com"],
]);
const AZURE = "https://dev.azure.com";
const SCP_STYLE = /^(?:[^@/\s]+@)?([^@/:\s]+):(?!\/\/)(.*)$/;

function segmentsOf(path: string): string[] | null {
  try {
    const segments = path.split("/").filter(Boolean).map(decodeURIComponent);
    return segments.some((segment) => /^\.\.?$|[/\\\p{Cc}\p{Cs}]/u.test(segment)) ? null : segments;
  } catch {
    return null;
  }
}

function asUrl(text: string): string | null {
  if (text.includes("://")) return text;
  if (/^[^@/:]+:\d+\/[^/]+\/./.test(text) || /^[\w-]+(\.[\w-]+)+\/[^/]+\/./.test(text)) return `https://${text}`;
  const [, host, path] = SCP_STYLE.exec(text) ?? [];
  return host ? `ssh://${host}/${path}` : null;
}

/** Azure DevOps has had two families of hosts, and spells SSH paths its own way. */
function azurePath(host: string, path: string[]): string[] | null {
  if (host === "ssh.dev.azure.com" || host === "vs-ssh.visualstudio.com") {
    return [...path.slice(1, -1), "_git", ...path.slice(-1)];
  }
  const [, organization] = /^([^.]+)\.visualstudio\.com$/.exec(host) ?? [];
  if (organization) return [organization, ...path.slice(path[0]?.toLowerCase() === "defaultcollection" ? 1 : 0)];
  return host === "dev.azure.com" ? path : null;
}

/** Of a repository or of a whole forge. A user name or password in it is dropped. */
export function parseAddress(text: string): Address | null {
  const spelled = asUrl(text.trim());
  if (spelled === null) {
    const path = segmentsOf(text.trim());
    return path && { form: "bare", origin: null, path };
  }
  if (!URL.canParse(spelled)) return null;
  const url = new URL(spelled);
  const form = /^https?:$/.test(url.protocol) ? "web" : /^(ssh|git|git\+ssh):$/.test(url.protocol) ? "ssh" : null;
  const path = segmentsOf(url.pathname);
  if (!form || !path || !url.hostname) return null;
  const hostname = url.hostname.toLowerCase();
  const host = SAME_SERVICE.get(hostname) ?? hostname;
  const onAzure = azurePath(host, path);
  if (onAzure) return { form: "web", origin: AZURE, path: onAzure };
  if (hostedForges.has(host)) return { form: "web", origin: `https://${host}`, path };
  return { form, origin: form === "web" ? url.origin : `https://${host}`, path };
}

export function parseRepository(text: string): Address | null {
  const address = parseAddress(text);
  const name = address?.path.at(-1)?.replace(/\.git$/i, "");
  if (!address || !name || /^\.\.?$/.test(name)) return null;
  const path = [...address.path.slice(0, -1), name];
  // Azure DevOps leaves out a project that is named like its repository.
  if (address.origin === AZURE && path[1] === "_git") path.splice(1, 0, name);
  return { ...address, path };
}

export function formatAddress({ origin, path }: Pick<Address, "origin" | "path">): string {
  return [...(origin ? [origin] : []), ...path.map(encodeURIComponent)].join("/");
}

/** Equal for the spellings of one repository. Only a connection can tell which host a bare `owner/repo` is on. */
export function repositoryKey(text: string): string {
  const address = parseRepository(text);
  if (!address) return withoutCredentials(text).toLowerCase();
  const host = address.origin?.replace(/^https?:\/\//, "");
  return [...(host ? [host] : []), ...address.path].join("/").toLowerCase();
}

/** What to store and show: CI services put a token into the clone URLs that they hand out. */
export function withoutCredentials(repository: string): string {
  return repository.trim().replace(/^([\w+]+:\/\/)[^/]*@/, "$1");
}

/** `owner/repo`, for screens. */
export function repositoryName(text: string): string {
  const path = parseRepository(text)?.path;
  return path?.filter((segment) => segment !== "_git").join("/") ?? withoutCredentials(text);
}
