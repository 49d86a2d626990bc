/** Tells webhooks and an app's owners. Nothing here holds an attribute's value, so findings go by their rules. */
import { loadPeople } from "@/lib/access/auth/people";
import type { DriftNews } from "@/lib/access/inbox/kinds";
import { tell } from "@/lib/access/inbox/tell";
import { notify } from "@/lib/access/notifications/queue";
import { isIn, loadOwnerships, ownersOf } from "@/lib/access/owners/ownership";
import { ruleInWords } from "@/lib/core/findings/rule-names";
import { appLabel } from "@/lib/core/terraform/workspace";
import { listed, plural } from "@/lib/core/text/words";
import type { Transaction } from "@/lib/platform/db/database";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import type { App } from "@/lib/state/apps/tables";
import { driftPath } from "./links";
import type { DriftedAttribute } from "./model";
import { problemWords } from "./reading/model";
import type { Check } from "./store";

const MOST_ADDRESSES = 20;

/** The gravest first. */
function addressesIn(counted: DriftedAttribute[], { severity }: Check): string[] {
  const gravest = counted.filter((attribute) => attribute.severity === severity);
  return [...new Set([...gravest, ...counted].map(({ address }) => address))];
}

function whatDrifted(counted: DriftedAttribute[], check: Check): string {
  const { severity, outside } = check;
  const rules = new Set(counted.flatMap((attribute) => (attribute.severity === severity ? attribute.rules : [])));
  const worst = severity ? ` The worst finding is ${severity}: ${listed([...rules].map(ruleInWords), 2)}.` : "";
  return `${plural(outside, "resource")} changed outside Terraform: ${listed(addressesIn(counted, check), 3)}.${worst}`;
}

function sentenceOf(news: DriftNews, name: string, counted: DriftedAttribute[], check: Check): string {
  switch (news) {
    case "appeared":
      return `${name} has drifted. ${whatDrifted(counted, check)}`;
    case "changed":
      return `The drift of ${name} has changed. ${whatDrifted(counted, check)}`;
    case "returned":
      return `Drift of ${name} is no longer accepted. ${whatDrifted(counted, check)}`;
    case "accepted":
      return `All the drift of ${name} has been accepted.`;
    case "cleared":
      return `${name} no longer has drift${check.accepted > 0 ? ", apart from what is accepted" : ""}.`;
    case "overdue": {
      const last = check.completeAt
        ? `The last whole one was on ${check.completeAt.toISOString().slice(0, 10)}`
        : "None has been whole";
      const next = check.problem ? `${problemWords[check.problem]} in the latest.` : "Look at its scheduled job.";
      return `The drift check of ${name} is overdue. ${last}. ${next}`;
    }
  }
}

/** `check` is as it now stands. */
export async function announce(
  tx: Transaction,
  { settings }: Runtime,
  app: App,
  check: Check,
  news: DriftNews,
): Promise<void> {
  const ids = new Set(check.counted);
  const counted = check.attributes.filter(({ id }) => ids.has(id));
  const { drifted, severity, outside } = check;
  await notify(tx, {
    event: news === "overdue" ? "drift-overdue" : "drift",
    app,
    text: sentenceOf(news, appLabel(app), counted, check),
    path: driftPath(app.id),
    data: {
      ...{ change: news, drifted, severity, resources: outside },
      addresses: addressesIn(counted, check).slice(0, MOST_ADDRESSES),
      checkedAt: check.checkedAt?.toISOString() ?? null,
    },
  });
  const owners = ownersOf(await loadOwnerships(tx), app);
  const people = await loadPeople(tx, settings, owners.groups.length > 0 ? undefined : owners.people);
  const told = people.filter((person) => isIn(owners, person));
  await tell(
    tx,
    settings,
    { appId: app.id, news },
    told.map((person) => ({ person, kind: "drift", topics: [{ app }] })),
  );
}
