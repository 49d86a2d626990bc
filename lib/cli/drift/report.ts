import { appLabel } from "@/lib/core/terraform/workspace";
import { plural } from "@/lib/core/text/words";
import type { SubmittedCheck } from "@/lib/review/drift/json";

const MOST_FINDINGS = 5;

function standingOf({ drifted, counts }: SubmittedCheck): string[] {
  const { outside, accepted, unapplied } = counts;
  return [
    drifted
      ? `Drifted: ${plural(outside, "resource")} changed outside Terraform.`
      : accepted > 0
        ? "No drift but what is accepted."
        : "Clean.",
    ...(drifted && accepted > 0 ? [`The drift of ${plural(accepted, "attribute")} is accepted.`] : []),
    ...(unapplied ? [`${plural(unapplied, "resource has", "resources have")} changes that are not yet applied.`] : []),
  ];
}

export function linesAbout(check: SubmittedCheck): string[] {
  const { result, problem, drifted, findings, checkedAt } = check;
  const name = appLabel(check.app);
  if (result === "superseded")
    return [`${name}: Not recorded, since it was checked with a newer plan at ${checkedAt}.`];
  const sentences =
    result === "incomplete"
      ? [problem?.message ?? "", "It cannot show that the app is clean.", ...(drifted ? standingOf(check) : [])]
      : standingOf(check);
  const more = findings.length - MOST_FINDINGS;
  return [
    `${name}: ${sentences.join(" ").trim()}`,
    ...findings
      .slice(0, MOST_FINDINGS)
      .map(({ severity, address, message }) => `  ${severity}: ${address}: ${message}`),
    ...(more > 0 ? [`  and ${plural(more, "more finding")}`] : []),
  ];
}
