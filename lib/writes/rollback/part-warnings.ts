/** What an operator should know before restoring a selection, though it may well be right to go on. */
import { listed } from "@/lib/core/text/words";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { planPath } from "@/lib/review/plans/links";
import { destructionsOf } from "./approved";
import type { RollbackCheck } from "./check";
import type { Part } from "./part";
import type { Warning } from "./warnings";

function aboutNeeds({ needs: { dependents, lost, absent } }: Part): Warning[] {
  if (dependents.length === 0) return [];
  const advice = lost.length > 0 ? " If it was lost too, restore it as well." : "";
  return [
    {
      code: "dependency-gone",
      title: "Something that this depends on is not in the state",
      message: `${listed(dependents)} depended on ${listed([...lost, ...absent])}. If the configuration still has that, the next plan creates it again.${advice}`,
      ...(lost.length > 0 && { select: lost }),
    },
  ];
}

function aboutRecords({ twins, otherProvider, olderSchema, newerSchema }: Part): Warning[] {
  const alike = twins.filter(({ certain }) => !certain).map(({ restored, other }) => `${restored} and ${other}`);
  const all: [string[], Warning["code"], string, string][] = [
    [
      alike,
      "same-id",
      "Two addresses may manage one object",
      "They have the same id but differ in their provider or in what they belong to. If it was moved, leave it out.",
    ],
    [
      otherProvider,
      "provider-differs",
      "The provider has changed since",
      "An instance takes the provider that the rest of its resource has now, and a whole resource keeps its old one. If that reaches another account or region, the next plan will not find the object.",
    ],
    [
      olderSchema,
      "schema-older",
      "Recorded by an older release of the provider",
      "The provider upgrades the record at the next plan, which may then show changes.",
    ],
    [
      newerSchema,
      "schema-newer",
      "Terraform may refuse to plan afterwards",
      "This was recorded with a newer schema than others of its type have now. Upgrade the provider first.",
    ],
  ];
  return all.flatMap(([names, code, title, advice]) =>
    names.length > 0 ? [{ code, title, message: `${listed(names)}. ${advice}` }] : [],
  );
}

export async function warningsOfPart(
  runtime: Runtime,
  check: RollbackCheck,
  part: Part,
  resurrected: string[],
): Promise<Warning[]> {
  const warnings: Warning[] = [];
  const destructions = await destructionsOf(runtime, check, resurrected);
  if (destructions.length > 0) {
    warnings.push({
      code: "destroyed",
      title: "This was destroyed, not just forgotten",
      message: `An approved plan destroyed ${listed(destructions.flatMap(({ addresses }) => addresses))}. Restoring the record does not bring it back. To have it again, put it in the configuration and apply.`,
      links: destructions.map(({ planId, title }) => ({ label: title, href: planPath(planId) })),
    });
  }
  if (check.target.encrypted && !check.envelope) {
    warnings.push({
      code: "no-longer-encrypted",
      title: "These resources are written as plain text",
      message: "The older version is encrypted and the current state is not. A restore leaves that as it is.",
    });
  }
  return [...warnings, ...aboutNeeds(part), ...aboutRecords(part)];
}
