/** An entry in words. */

import type { AuditEntry } from "@/lib/access/audit/tables";
import { adminTokenActor } from "@/lib/core/permissions/access";
import { asToken, looksLikeAddress } from "@/lib/core/permissions/token-name";
import { splitStateName, withoutStateSuffix } from "@/lib/platform/storage/port/state-names";

export interface SentencePart {
  text: string;
  /** Set on the app and the subject. */
  named?: true;
  href?: string;
}

export interface Qualified {
  /** The app's label today, if another app has its name. */
  qualifiedLabel?: string;
}

const PEOPLE = "/audit/people/";

export function personPath(actorId: string): string {
  return PEOPLE + encodeURIComponent(actorId);
}

function actorLabel({ actorKind, actorName }: Pick<AuditEntry, "actorKind" | "actorName">): string {
  if (actorKind === "anonymous") return "Someone";
  if (actorKind === "token" && looksLikeAddress(actorName)) return asToken(actorName);
  return actorKind === "system" && actorName === "statehouse" ? "Statehouse" : actorName;
}

/** For pages, which say of every token that it is one. */
export function markedActorLabel(actor: Pick<AuditEntry, "actorKind" | "actorName">): string {
  return actor.actorKind === "token" && actor.actorName !== adminTokenActor.name
    ? asToken(actor.actorName)
    : actorLabel(actor);
}

/** What follows the actor's name. Users' text is never searched for placeholders. */
export function sentenceParts(entry: AuditEntry & Qualified): SentencePart[] {
  return entry.phrase.split(/(\{app\}|\{subject\})/).map((text): SentencePart => {
    if (text === "{app}")
      return { text: loggedAppLabel(entry), named: true, href: entry.appId ? `/apps/${entry.appId}` : undefined };
    if (text !== "{subject}") return { text };
    const href = entry.subjectHref?.match(/^\/(?![/\\]).*/)?.[0];
    return { text: entry.subjectLabel ?? "something", named: true, href };
  });
}

/** Entries hold no workspace, so the key is shown wherever the name and the usual layout leave doubt. */
export function loggedAppLabel({
  appName,
  appKey,
  qualifiedLabel,
}: Pick<AuditEntry, "appName" | "appKey"> & Qualified): string {
  if (qualifiedLabel) return qualifiedLabel;
  if (appKey === null) return "an app";
  const { path, workspace } = splitStateName(appKey);
  const name = withoutStateSuffix(path);
  if (name === path || name !== appName) return appKey;
  return workspace ? `${name} (${workspace})` : name;
}

export function sentenceOf(entry: AuditEntry & Qualified): string {
  const rest = sentenceParts(entry).map(({ text }) => text);
  return `${actorLabel(entry)} ${rest.join("")}`;
}

/** A log that has been tampered with must still open. */
export function detailsOf(entry: AuditEntry): Record<string, string | number | boolean | null> {
  try {
    return { ...JSON.parse(entry.details) };
  } catch {
    return { unreadable: entry.details };
  }
}
