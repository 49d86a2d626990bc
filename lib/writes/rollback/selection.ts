/** What an address in a restore stands for. Pure, so that the browser may import it. */
import { formatAddress, formatKey, moduleSteps, parseAddress } from "@/lib/core/terraform/address";

export function withoutKey(step: string): string {
  const bracket = step.indexOf("[");
  return bracket < 0 ? step : step.slice(0, bracket);
}

/** Every address that stands for this instance, from its outermost module to itself. */
export function namesOf(address: string): string[] {
  const parts = parseAddress(address);
  if (!parts) return [address];
  const names = new Set<string>();
  let parent = "";
  for (const step of moduleSteps(parts.module)) {
    names.add(parent + withoutKey(step)).add(parent + step);
    parent += `${step}.`;
  }
  return [...names.add(formatAddress({ ...parts, key: undefined })).add(address)];
}

/** The key that ends a module's step, as `parseAddress` reads a resource's. */
export function keyOfStep(step: string): string | number | undefined {
  return parseAddress(`x.x${step.slice(withoutKey(step).length)}`)?.key;
}

/** The address of a module, resource or instance as Terraform prints it. Undefined if the text is none of these. */
export function canonicalAddress(text: string): string | undefined {
  const given = text.trim();
  const asModule = parseAddress(`${given}.x.x`);
  const isModule = asModule?.module === given && given !== "";
  const parts = isModule ? asModule : parseAddress(given);
  if (!parts || given.endsWith("[*]")) return undefined;
  const steps = moduleSteps(parts.module);
  if (steps.some((step) => step.endsWith("[*]"))) return undefined;
  const module = steps.map((step) => withoutKey(step) + formatKey(keyOfStep(step))).join(".");
  return isModule ? module : formatAddress({ ...parts, module });
}

/** Says whether an instance is one that these addresses stand for. */
export function coveredBy(addresses: readonly string[]): (instance: string) => boolean {
  const given = new Set(addresses);
  return (instance) => namesOf(instance).some((name) => given.has(name));
}

/** The same instances in few addresses: a resource or module stands for them only if it holds no other. */
export function shortened(addresses: readonly string[], instances: readonly string[]): string[] {
  const isTicked = coveredBy(addresses);
  const mixed = new Set(instances.filter((address) => !isTicked(address)).flatMap(namesOf));
  const outermost = (address: string): string => namesOf(address).find((name) => !mixed.has(name)) ?? address;
  return [...new Set(instances.filter(isTicked).map(outermost))];
}
