import type { IncomingHttpHeaders } from "node:http";
import { BlockList, isIP } from "node:net";

export interface Client {
  address: string | undefined;
  /** The host that the browser asked for. */
  host: string | undefined;
  /** Whether a trusted proxy took the request over TLS. */
  secure: boolean;
  /** From this machine, to a loopback name, through no proxy. */
  local: boolean;
}

export function isForwardedHeader(name: string): boolean {
  return name.startsWith("x-forwarded-") || name === "forwarded" || name === "x-real-ip";
}

function familyOf(address: string): "ipv4" | "ipv6" {
  return isIP(address) === 6 ? "ipv6" : "ipv4";
}

export function parseProxies(text: string): BlockList {
  const list = new BlockList();
  for (const entry of text.split(/[\s,]+/).filter(Boolean)) {
    const [, address = "", bits] = /^([^/]+)(?:\/(\d+))?$/.exec(entry) ?? [];
    const width = isIP(address) === 6 ? 128 : 32;
    if (!isIP(address) || Number(bits) > width)
      throw new Error("STATEHOUSE_TRUSTED_PROXIES: must list addresses or ranges, such as 127.0.0.1,10.0.0.0/8.");
    list.addSubnet(address, Number(bits ?? width), familyOf(address));
  }
  return list;
}

/** Without a port, brackets or the prefix that a dual-stack socket puts on IPv4. */
function bareAddress(text: string): string | undefined {
  const address = text
    .trim()
    .replace(/^\[(.+)\](:\d+)?$/, "$1")
    .replace(/^([\d.]+):\d+$/, "$1")
    .replace(/^::ffff:(?=\d+\.)/i, "");
  return isIP(address) ? address : undefined;
}

function isLoopbackAddress(address: string | undefined): boolean {
  return address === "::1" || Boolean(address?.startsWith("127."));
}

export function isLoopbackHost(host: string): boolean {
  return /^localhost(:\d+)?$/i.test(host) || isLoopbackAddress(bareAddress(host));
}

function listOf(header: string | string[] | undefined): string[] {
  return header ? String(header).split(/\s*,\s*/) : [];
}

/** Who is asking. Forwarded headers count only when the socket's peer is a trusted proxy. */
export function clientOf(peerAddress: string | undefined, headers: IncomingHttpHeaders, proxies: BlockList): Client {
  const trusted = (address: string | undefined): boolean =>
    address !== undefined && proxies.check(address, familyOf(address));
  const peer = bareAddress(peerAddress ?? "");
  const local =
    isLoopbackAddress(peer) && isLoopbackHost(headers.host ?? "") && !Object.keys(headers).some(isForwardedHeader);
  if (!trusted(peer)) return { address: peer, host: headers.host, secure: false, local };

  // Each proxy appends its own peer, so anything left of the first untrusted address is the client's own claim.
  let address = peer;
  for (const hop of listOf(headers["x-forwarded-for"]).reverse().map(bareAddress)) {
    if (!hop || !trusted(address)) break;
    address = hop;
  }
  return {
    address,
    host: listOf(headers["x-forwarded-host"])[0] ?? headers.host,
    secure: listOf(headers["x-forwarded-proto"])[0] === "https",
    local,
  };
}
