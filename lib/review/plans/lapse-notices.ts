/** What lapses an approval without showing in a comparison of two plans' own contents. */
import type { Notice, PlanComparison } from "@/lib/core/diff/model";
import { listed } from "@/lib/core/text/words";
import { basesDiffer, providerChanges, sourcesDiffer } from "./meaning";
import type { Revision } from "./tables";

function stateOf({ base, baseSerial, baseVersionId }: Revision): string {
  const state =
    baseSerial !== null ? `serial ${baseSerial}` : baseVersionId ? "a version with no serial" : "an empty state";
  return base === "mismatch" ? `${state}, which was not the current state` : state;
}

function baseNotice(from: Revision, to: Revision): Notice {
  const [was, now] = [stateOf(from), stateOf(to)];
  const which =
    was === now
      ? `Both were planned on ${now}, but not on the same stored version`
      : `Revision ${from.revision} was planned on ${was}, and revision ${to.revision} on ${now}`;
  return { level: "info", code: "base-differs", message: `${which}. An approval holds for one state only.` };
}

/** The digests are of raw values, so they see what the rows rightly leave out. */
function unshownParts(from: Revision, to: Revision, { changes, outputs, notices }: PlanComparison): string[] {
  const says = (...codes: string[]): boolean => notices.some(({ code }) => codes.includes(code));
  const shown = {
    changes: changes.length > 0 || says("errored", "deferred-differs", "drift-differs"),
    outputs: outputs.length > 0,
    actions: says("actions-differ"),
    variables: says("variables-differ"),
  };
  return (Object.keys(shown) as (keyof typeof shown)[])
    .filter((part) => !shown[part] && from.meaning[part] !== to.meaning[part])
    .map((part) => (part === "changes" ? "resource changes" : part));
}

export function lapseNotices(from: Revision, to: Revision, comparison: PlanComparison): Notice[] {
  const notices: Notice[] = [];
  const providers = providerChanges(from, to);
  if (providers.length > 0) {
    const message = `Other provider versions will carry this out: ${listed(providers, providers.length)}.`;
    notices.push({ level: "warning", code: "providers-differ", message });
  }
  // Where both have outlines and the blocks differ, the comparison has said where.
  const placed = from.meaning.blocks && to.meaning.blocks && from.meaning.blocks !== to.meaning.blocks;
  if (sourcesDiffer(from, to) && !placed && !comparison.notices.some(({ code }) => code === "configuration-differs")) {
    const message =
      from.meaning.blocks && to.meaning.blocks
        ? "The configuration's text differs, though no argument does: comments changed, or blocks were moved."
        : "The configuration's source differs. That can change what provisioners run and what unknown values become, so read the code change.";
    notices.push({ level: "warning", code: "configuration-differs", message });
  }
  if (from.planId !== to.planId) return notices;
  const unshown = unshownParts(from, to, comparison);
  if (unshown.length > 0) {
    const message = `The ${listed(unshown)} differ in a way that changes no planned value, such as a starting value, a sensitive mark or the order of a set.`;
    notices.push({ level: "info", code: "form-differs", message });
  }
  if (from.revision !== to.revision && basesDiffer(from, to)) notices.push(baseNotice(from, to));
  return notices;
}

/** For two sides in which nothing differs. */
export function likenessNotice(from: Revision, to: Revision): Notice {
  const interrupted = from.planId === to.planId && from.sameSince !== to.sameSince;
  const why = interrupted ? " A revision between them differed, so an approval does not carry over." : "";
  return { level: "info", code: "identical", message: `Both plan exactly the same changes.${why}` };
}
