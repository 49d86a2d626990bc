/** How one environment differs from another. */

import type { Change, Diff } from "@/lib/core/diff/model";
import { changeOf, compareObjects, namedChanges, noCounts } from "@/lib/core/diff/objects";
import { Catalogue } from "@/lib/core/providers/catalogue";
import type { ProviderSchema } from "@/lib/core/providers/model";
import { compareIdentities } from "@/lib/core/terraform/address";
import type { Instance, Output } from "@/lib/core/terraform/model";
import { appLabel } from "@/lib/core/terraform/workspace";
import { ownAccountReplacer } from "./accounts";
import { foldExpected, type Rewrites, sharedForms } from "./expected";
import type { ComparisonJson } from "./json";
import { pairInstances } from "./pairing";
import { type Environment, type OwnWords, ownWords, valueReplacer, wordReplacer } from "./vocabulary";

export interface EnvironmentSide extends Environment {
  outputs: Output[];
}

/** `a` is the diff's old side, so a `delete` is only in `a` and a `create` only in `b`. */
export interface EnvironmentDiff extends Diff {
  summary: ComparisonJson["summary"];
  /** What was taken as each side's name for itself. */
  words: [a: string[], b: string[]];
}

function alone(instance: Instance, action: "create" | "delete", side: Environment): Change {
  const { attributes } = instance;
  const comparison = action === "create" ? compareObjects(null, attributes) : compareObjects(attributes, null);
  return changeOf(instance, action, comparison, [`Only in ${appLabel(side)}.`]);
}

function between(left: Instance, right: Instance, a: Environment, forms: Rewrites, catalogue: Catalogue): Change {
  const comparison = compareObjects(left.attributes, right.attributes, { layout: catalogue.layout(right) });
  foldExpected(comparison.rows, forms, { type: right.type });
  if (comparison.rows.every((row) => row.noise)) return { ...changeOf(right, "update", comparison, []), alike: true };
  const renamed = left.address !== right.address;
  return changeOf(right, "update", comparison, renamed ? [`In ${appLabel(a)} it is ${left.address}.`] : []);
}

function ownNamesReplacer({ instances }: Environment, words: OwnWords): Rewrites[number] {
  const [withoutAccounts, withoutWords] = [ownAccountReplacer(() => instances), valueReplacer(words)];
  return (text, role) => withoutWords(withoutAccounts(text), role);
}

export function compareEnvironments(
  a: EnvironmentSide,
  b: EnvironmentSide,
  schemas?: readonly ProviderSchema[],
): EnvironmentDiff {
  const catalogue = new Catalogue(schemas);
  const words = ownWords(a, b);
  const pairs = pairInstances(a.instances, b.instances, [wordReplacer(words[0].all), wordReplacer(words[1].all)]);
  const forms = sharedForms(pairs, [ownNamesReplacer(a, words[0]), ownNamesReplacer(b, words[1])]);
  const paired = new Set(pairs.values());
  const unpaired = new Set(a.instances.filter((instance) => !paired.has(instance)));

  const changes = [...b.instances, ...unpaired].sort(compareIdentities).flatMap((instance) => {
    const counterpart = pairs.get(instance);
    if (!counterpart) return unpaired.has(instance) ? alone(instance, "delete", a) : alone(instance, "create", b);
    const change = between(counterpart, instance, a, forms, catalogue);
    return change.attributes.length > 0 ? change : [];
  });
  const byName = ({ outputs }: EnvironmentSide): Map<string, Output> =>
    new Map(outputs.map((output) => [output.name, output]));
  const outputs = namedChanges(byName(a), byName(b)).filter(({ name, action, attributes }) => {
    foldExpected(attributes, forms, { output: name });
    return action !== "update" || attributes.some((row) => !row.noise);
  });

  const updates = changes.filter(({ action }) => action === "update");
  const different = updates.filter(({ alike }) => !alike).length;
  const summary = {
    onlyInA: unpaired.size,
    onlyInB: b.instances.length - pairs.size,
    different,
    alike: pairs.size - different,
    foldedValues: updates.reduce((sum, { attributes }) => sum + attributes.filter((row) => row.noise).length, 0),
  };
  const counts = { ...noCounts(), add: summary.onlyInB, change: different, destroy: summary.onlyInA };
  return { counts, changes, outputs, notices: [], summary, words: [words[0].names, words[1].names] };
}
