/** Lists drift by attribute, each with its own findings, and knows again those that an earlier check found. */
import { overlaps } from "@/lib/core/diff/equality";
import { objectKey } from "@/lib/core/diff/model";
import { SEVERITIES } from "@/lib/core/findings/findings";
import type { Finding } from "@/lib/core/findings/model";
import { groupBy } from "@/lib/core/lists/group-by";
import { Catalogue } from "@/lib/core/providers/catalogue";
import type { PlannedChange } from "@/lib/core/terraform/model";
import { valueAt } from "@/lib/core/terraform/value";
import { randomId } from "@/lib/platform/runtime/ids";
import type { TaskTools } from "@/lib/platform/workers/task";
import type { DriftedAttribute } from "./model";
import { type Difference, differences, outcomeOf } from "./reading/differences";
import { assessChanges } from "./reading/findings";
import { withOnly } from "./reading/outside";

/** Each is a pass of the rules. */
const JUDGED_ALONE = 12;

interface Drifted {
  object: PlannedChange;
  own: Finding[];
  parts: (Difference & { findings: Finding[] })[];
}

/** One finding may speak of several attributes and point at the first. Accepting that one must not hide it. */
function addFindingsOfEach(all: Drifted[], tools: TaskTools): void {
  const shared = all.filter(({ own, parts }) => own.length > 0 && parts.length > 1);
  for (let rank = 0; rank < JUDGED_ALONE; rank++) {
    const round = shared.flatMap(({ object, parts }) => parts.slice(rank, rank + 1).map((part) => ({ object, part })));
    if (round.length === 0) break;
    const alone = round.map(({ object, part }) => withOnly(object, [part]));
    const found = groupBy(assessChanges(alone, tools).findings, objectKey);
    for (const { object, part } of round) part.findings.push(...(found.get(objectKey(object)) ?? []));
  }
  for (const { own, parts } of all) {
    const claimed = new Set(parts.flatMap(({ findings }) => findings.map(({ rule }) => rule)));
    for (const part of parts) part.findings.push(...own.filter(({ rule }) => !claimed.has(rule)));
  }
}

function identityOf(object: PlannedChange, { path }: Pick<Difference, "path">): string {
  const [before, after] = [valueAt(object.before, path), valueAt(object.after, path)];
  return JSON.stringify([
    objectKey(object),
    path,
    object.after === null ? "deleted" : outcomeOf({ path, before, after }),
  ]);
}

export interface Listed {
  drift: PlannedChange[];
  attributes: DriftedAttribute[];
}

/** `earlier` must be masked as `drift` is. */
export function attributesOf(
  drift: PlannedChange[],
  findings: Finding[],
  earlier: Listed,
  now: string,
  tools: TaskTools,
): DriftedAttribute[] {
  const objects = new Map(earlier.drift.map((object) => [objectKey(object), object]));
  const known = new Map(
    earlier.attributes.flatMap((attribute) => {
      const object = objects.get(objectKey(attribute));
      return object ? [[identityOf(object, attribute), attribute] as const] : [];
    }),
  );
  const [catalogue, byObject] = [new Catalogue(tools.rules.schemas), groupBy(findings, objectKey)];
  const all = drift.map((object): Drifted => {
    const { before, after } = object;
    const own = byObject.get(objectKey(object)) ?? [];
    const found = after === null ? [{ path: [], before, after }] : differences(before, after, catalogue.layout(object));
    const parts = found.map((part) => ({
      ...part,
      findings: own.filter(({ path }) => path && overlaps(path, part.path)),
    }));
    return { object, own, parts };
  });
  addFindingsOfEach(all, tools);
  return all.flatMap(({ object, parts }) =>
    parts.map((part): DriftedAttribute => {
      const { address, deposed } = object;
      const { id = randomId(), foundAt = now } = known.get(identityOf(object, part)) ?? {};
      const severity = SEVERITIES.find((level) => part.findings.some((finding) => finding.severity === level)) ?? null;
      const rules = [...new Set(part.findings.map(({ rule }) => rule))];
      return { id, address, ...(deposed && { deposed }), path: part.path, severity, rules, foundAt };
    }),
  );
}
