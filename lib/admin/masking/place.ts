/** Where a rule points. Pure, so that the browser can use it. */
import { parseAddress } from "@/lib/core/terraform/address";
import type { Place } from "./model";

const NAMED = /^(?:output|var)\.[\p{L}\p{N}_-]+$/u;

/** Undefined for an output or a variable. */
export function typeAt({ resource }: Place): string | undefined {
  return NAMED.test(resource) ? undefined : parseAddress(resource)?.type;
}

export function placeLabel({ resource, path }: Place): string {
  return path ? `${path} of ${resource}` : resource;
}

export function whyNoRule(place: Place): string | undefined {
  const { resource, path } = place;
  if (path.includes("(sensitive") || path.includes("*"))
    return "A rule cannot name a path with a masked key or a `*` in it. The config file takes patterns.";
  if (NAMED.test(resource)) return undefined;
  if (!typeAt(place)) return "Name a resource by its address, or give `output.NAME` or `var.NAME`.";
  return path === "" ? "Name an attribute of the resource." : undefined;
}
