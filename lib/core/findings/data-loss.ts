import type { Change } from "@/lib/core/diff/model";
import { groupBy } from "@/lib/core/lists/group-by";
import { compareText, resourceOf } from "@/lib/core/terraform/address";
import type { Plan } from "@/lib/core/terraform/model";
import { listed } from "@/lib/core/text/words";
import { byType, type Detail, texts } from "./select";
import { MANIFEST_KINDS, STATEFUL } from "./stateful-types";

const rulesFor = byType(STATEFUL);

export function dataLoss(change: Change, dependentsOf: (address: string) => string[]): Detail[] {
  if (!change.actions?.includes("delete")) return [];
  const [kind = ""] = /^(kubernetes|kubectl)_manifest$/.test(change.type)
    ? texts(change.before, "manifest.kind kind")
    : [];
  const [rule] = rulesFor(MANIFEST_KINDS.get(kind) ?? change.type);
  if (!rule) return [];
  const causes = change.attributes.filter((row) => row.forcesReplacement);
  const names = [...new Set(causes.map(({ path }) => String(path[0])))];
  const because = names.length > 0 ? ` because ${listed(names)} cannot change in place` : "";
  const message =
    change.action === "replace"
      ? `Replaces this ${rule.noun}${because}. Destroying the old one loses ${rule.loses}.`
      : `Destroys this ${rule.noun}, which loses ${rule.loses}.`;
  const dependents = dependentsOf(change.address);
  return [
    {
      rule: "data-loss",
      severity: "high",
      message,
      ...(causes[0] && { path: causes[0].path }),
      ...(dependents.length > 0 && { dependents }),
    },
  ];
}

/** Gives the resources that need one, directly or through others. */
export function dependentsIn({ dependencies }: Plan): (address: string) => string[] {
  const edges = dependencies.flatMap(({ resource, on }) => on.map((needed) => ({ resource, needed })));
  const users = groupBy(edges, ({ needed }) => needed);
  const known = new Map<string, string[]>();
  return (address) => {
    const start = resourceOf(address);
    const cached = known.get(start);
    if (cached) return cached;
    const reached = new Set([start]);
    for (const needed of reached) for (const { resource } of users.get(needed) ?? []) reached.add(resource);
    const dependents = [...reached]
      .slice(1)
      .filter((resource) => !/(^|\.)data\.[^.]+\.[^.]+$/.test(resource))
      .sort(compareText);
    known.set(start, dependents);
    return dependents;
  };
}
