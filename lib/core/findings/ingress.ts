import type { Change } from "@/lib/core/diff/model";
import { groupBy } from "@/lib/core/lists/group-by";
import { isMap, isUnknown, type Path, type Shown } from "@/lib/core/terraform/value";
import { listed } from "@/lib/core/text/words";
import { INGRESS, type IngressRule, WEB_PORTS, WORLD } from "./ingress-rules";
import { isVast } from "./networks";
import { applies, asText, byType, type Detail, distinct, isHidden, type Selected, select, texts } from "./select";

const rulesFor = byType(INGRESS);
const ALL_PORTS = "0-65535";
const ANY_ADDRESS = "any address";
const PROTOCOLS = new Map([
  ["-1", ""],
  ["*", ""],
  ["all", ""],
  ["1", "icmp"],
  ["58", "icmpv6"],
  ["ipv6-icmp", "icmpv6"],
  ["6", "tcp"],
  ["17", "udp"],
]);

interface Service {
  /** Empty for any. */
  protocol: string;
  ports: string;
}

/** What one firewall rule opens to everyone: each of its services to each of its sources. */
interface Exposure {
  sources: { path: Path; source: string }[];
  services: Service[];
}

interface Opening extends Service {
  /** Of the source: `4`, `6`, or empty for a word. Sources of one family are all equally wide. */
  family: string;
}

export function openedIngress(change: Change): Detail[] {
  return rulesFor(change.type).flatMap((rule) => {
    if (rule.openByDefault === "once-set" && change.before === null && sourcesOf(change.after, rule).length === 0)
      return [];
    const exposures = exposuresOf(change.after, rule);
    if (exposures.length === 0) return [];
    const wasOpen = coverOf(exposuresOf(change.before, rule).flatMap(openingsOf));
    return exposures.flatMap((exposure): Detail[] => {
      const fresh = openingsOf(exposure).filter((opening) => !wasOpen(opening));
      const families = new Set(fresh.map(({ family }) => family));
      const sources = exposure.sources.filter(({ source }) => families.has(familyOf(source)));
      if (sources[0] === undefined) return [];
      const ports = distinct(fresh.map((opening) => (opening.protocol.startsWith("icmp") ? "" : opening.ports)));
      const what = rule.guards ?? portsInWords(ports);
      const message = `Opens ${what} to the whole internet (${listed(distinct(sources.map(({ source }) => source)))}).`;
      const severity = ports.every((port) => WEB_PORTS.has(port)) ? "low" : (rule.severity ?? "high");
      return [{ rule: "open-ingress", severity, message, path: sources[0].path }];
    });
  });
}

function familyOf(source: string): string {
  return source.includes(":") ? "6" : source.includes(".") ? "4" : "";
}

function openingsOf({ sources, services }: Exposure): Opening[] {
  const families = new Set(sources.map(({ source }) => familyOf(source)));
  return [...families].flatMap((family) => services.map(({ protocol, ports }) => ({ protocol, ports, family })));
}

function portsInWords(ports: string[]): string {
  if (ports.length === 0) return "ICMP";
  if (ports.includes(ALL_PORTS)) return "every port";
  return `port${ports.length > 1 || ports[0]?.includes("-") ? "s" : ""} ${listed(ports)}`;
}

/** Those that are given, hidden ones included. One string may list several. */
function sourcesOf(value: Shown, { sources }: IngressRule, path: Path = []): Selected[] {
  if (typeof sources !== "string") {
    const [from, to] = sources.map((paths) => select(value, paths, path)[0]);
    return from && to ? [{ path: to.path, value: `${asText(from.value)}-${asText(to.value)}` }] : [];
  }
  return select(value, sources, path).flatMap((found) =>
    isHidden(found.value) || isMap(found.value)
      ? found
      : distinct(asText(found.value).split(/\s*,\s*/)).map((source) => ({ path: found.path, value: source })),
  );
}

function counts(rule: IngressRule, value: Shown): boolean {
  const { onlyIf, despite } = rule;
  return applies(rule, value) || (despite !== undefined && applies({ onlyIf: { ...onlyIf, ...despite } }, value));
}

function exposuresOf(object: Shown, rule: IngressRule): Exposure[] {
  return select(object, rule.at).flatMap(({ path, value }) => {
    if (value === null || isHidden(value) || !counts(rule, value)) return [];
    const given = sourcesOf(value, rule, path);
    const sources = given.filter(
      (source) => WORLD.has(asText(source.value).toLowerCase()) || isVast(asText(source.value)),
    );
    if (rule.openByDefault && given.length === 0) sources.push({ path, value: ANY_ADDRESS });
    if (sources.length === 0) return [];
    return {
      sources: sources.map((source) => ({ path: source.path, source: asText(source.value) })),
      services: servicesOf(value, rule),
    };
  });
}

function servicesOf(value: Shown, rule: IngressRule): Service[] {
  const blocks = rule.services ? select(value, rule.services).map((block) => block.value) : [];
  return (blocks.length > 0 ? blocks : [value]).flatMap((block) => {
    const given = texts(block, rule.protocol)[0]?.toLowerCase() ?? "";
    const protocol = PROTOCOLS.get(given) ?? given;
    return portsOf(block, rule, given).map((ports) => ({ protocol, ports }));
  });
}

function portsOf(value: Shown, { ports }: IngressRule, protocol: string): string[] {
  if (ports === undefined) return [ALL_PORTS];
  if (typeof ports === "string") {
    const given = texts(value, ports).map((range) => (/^(\*|all|0|1-65535)$/.test(range) ? ALL_PORTS : range));
    return given.length > 0 ? given : [ALL_PORTS];
  }
  if (select(value, ports[0]).some((port) => isUnknown(port.value))) return ["not yet known"];
  const [from, to] = ports.map((paths) => texts(value, paths)[0]);
  if (protocol === "-1" || protocol === "all" || from === undefined || from === "-1" || to === "0") return [ALL_PORTS];
  return [from === to || to === undefined ? from : `${from}-${to}`];
}

function spanOf({ ports }: Opening): [from: number, to: number] {
  const [from = Number.NaN, to = from] = ports.split("-").map(Number);
  return [from, to];
}

/** In order, with those that touch joined. */
function joined(spans: [number, number][]): [number, number][] {
  const runs: [number, number][] = [];
  for (const [from, to] of spans.filter(([start]) => start >= 0).sort(([a], [b]) => a - b)) {
    const last = runs.at(-1);
    if (last && from <= last[1] + 1) last[1] = Math.max(last[1], to);
    else runs.push([from, to]);
  }
  return runs;
}

function within(runs: [number, number][], [from, to]: [number, number]): boolean {
  let [low, high] = [0, runs.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((runs[middle]?.[0] ?? 0) <= from) low = middle + 1;
    else high = middle;
  }
  return to <= (runs[low - 1]?.[1] ?? -1);
}

/** Says whether something was open already, without a pass over every old rule. */
function coverOf(old: Opening[]): (opening: Opening) => boolean {
  const keyOf = ({ family, protocol }: Opening): string => `${family} ${protocol}`;
  const exact = new Set(old.map((opening) => `${keyOf(opening)} ${opening.ports}`));
  const runs = new Map(Array.from(groupBy(old, keyOf), ([key, some]) => [key, joined(some.map(spanOf))]));
  return (next) =>
    exact.has(`${keyOf(next)} ${next.ports}`) ||
    // A word for everyone covers both kinds of address, and is no wider than all of IPv4.
    [next.family || "4", ""].some((kind) =>
      [next.protocol, ""].some((protocol) => within(runs.get(`${kind} ${protocol}`) ?? [], spanOf(next))),
    );
}
