import type { Change } from "@/lib/core/diff/model";
import { isUnknown, type Path, type Shown } from "@/lib/core/terraform/value";
import { globMatches } from "@/lib/core/text/glob";
import { listed } from "@/lib/core/text/words";
import { INGRESS, type IngressRule, WEB_PORTS, WORLD } from "./ingress-rules";
import { byType, type Detail, select, texts } from "./select";

const rulesFor = byType(INGRESS);
const ALL_PORTS = "0-65535";
const ANY_PROTOCOL = new Set(["", "-1", "*", "all"]);

interface Opening {
  path: Path;
  source: string;
  protocol: string;
  ports: string;
}

export function openedIngress(change: Change): Detail[] {
  return rulesFor(change.type).flatMap((rule) => {
    const before = openings(change.before, rule).flat();
    return openings(change.after, rule).flatMap((opened): Detail[] => {
      const fresh = opened.filter((opening) => !before.some((old) => covers(old, opening)));
      if (fresh[0] === undefined) return [];
      const beyondPing = fresh.filter(({ protocol }) => !protocol.startsWith("icmp"));
      const ports = [...new Set(beyondPing.map((opening) => opening.ports))];
      const ping = beyondPing.length === 0;
      const what = ping
        ? "ICMP"
        : ports.includes(ALL_PORTS)
          ? "every port"
          : `port${ports.length > 1 || ports[0]?.includes("-") ? "s" : ""} ${listed(ports)}`;
      const message = `Opens ${what} to the whole internet (${listed([...new Set(fresh.map(({ source }) => source))])}).`;
      const expected = ping || ports.every((port) => WEB_PORTS.has(port));
      // A load balancer with no sources is often internal by annotation, which differs from cloud to cloud.
      const severity = expected ? "low" : rule.openByDefault && rule.ports ? "medium" : "high";
      return [{ rule: "open-ingress", severity, message, path: fresh[0].path }];
    });
  });
}

/** For each firewall rule of the object, what it opens to everyone. */
function openings(object: Shown, rule: IngressRule): Opening[][] {
  return select(object, rule.at).map(({ path, value }) => {
    const has = ([dotted, wanted]: [string, string]): boolean =>
      texts(value, dotted).some((text) => globMatches(wanted, text.toLowerCase()));
    if (value === null || Object.entries(rule.unless ?? {}).some(has) || !Object.entries(rule.onlyIf ?? {}).every(has))
      return [];
    const given = rule.sources.split(" ").flatMap((dotted) => (dotted ? select(value, dotted, path) : []));
    const sources = given.filter((source) => WORLD.has(String(source.value).toLowerCase()));
    if (rule.openByDefault && given.every((source) => source.value === null))
      sources.push({ path, value: "any address" });
    const services = servicesOf(value, rule);
    return sources.flatMap((source) =>
      services.map((service) => ({ ...service, path: source.path, source: String(source.value) })),
    );
  });
}

function servicesOf(value: Shown, rule: IngressRule): Pick<Opening, "protocol" | "ports">[] {
  const blocks = rule.services ? select(value, rule.services).map((block) => block.value) : [];
  return (blocks.length > 0 ? blocks : [value]).flatMap((block) => {
    const protocol = [...new Set(rule.protocol ? texts(block, rule.protocol) : [])].sort().join().toLowerCase();
    return portsOf(block, rule, protocol).map((ports) => ({ protocol, ports }));
  });
}

function portsOf(value: Shown, { ports }: IngressRule, protocol: string): string[] {
  if (ports === undefined) return [ALL_PORTS];
  if (typeof ports === "string") {
    const given = texts(value, ports).map((range) => (range === "*" ? ALL_PORTS : range));
    return given.length > 0 ? given : [ALL_PORTS];
  }
  if (select(value, ports[0]).some((port) => isUnknown(port.value))) return ["not yet known"];
  const [from, to] = ports.map((dotted) => texts(value, dotted)[0]);
  if (protocol === "-1" || protocol === "all" || from === undefined || from === "-1") return [ALL_PORTS];
  return [from === to || to === undefined ? from : `${from}-${to}`];
}

function covers(old: Opening, next: Opening): boolean {
  if (old.source !== next.source || !(old.protocol === next.protocol || ANY_PROTOCOL.has(old.protocol))) return false;
  const [oldFrom = 0, oldTo = oldFrom] = old.ports.split("-").map(Number);
  const [from = 0, to = from] = next.ports.split("-").map(Number);
  return old.ports === next.ports || (oldFrom <= from && to <= oldTo);
}
