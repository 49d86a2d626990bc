/** Roughly how long something is as JSON. It stops counting past `limit`, so a huge value costs no more than a small one. */
export function weightOf(node: unknown, limit: number, perValue = 4): number {
  if (typeof node === "string") return perValue + node.length;
  let weight = perValue;
  if (Array.isArray(node)) {
    for (let at = 0; at < node.length && weight <= limit; at++) weight += weightOf(node[at], limit - weight, perValue);
  } else if (typeof node === "object") {
    for (const key in node) {
      if (weight > limit) break;
      weight += key.length + weightOf((node as Record<string, unknown>)[key], limit - weight, perValue);
    }
  }
  return weight;
}
