import { Eye, KeyRound } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { OutcomeBadge } from "@/components/applies/version-review";
import { Avatar } from "@/components/ui/avatar";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import type { AuditEntry } from "@/lib/access/audit/tables";
import { revealInvisible } from "@/lib/core/diff-view/text";
import { countLabels } from "@/lib/insight/audit/change-words";
import { shortId, tokenIdOf } from "@/lib/insight/audit/logged";
import { detailsOf, markedActorLabel, personPath, sentenceParts } from "@/lib/insight/audit/sentence";
import { type ReviewOutcome, reviewOutcomes } from "@/lib/review/attribution/outcomes";
import { UtcTime } from "./utc-time";

/** Details that matter only to someone who opens the entry. */
const TECHNICAL = /(Id|Json)$|^(sha256|head|notedHead|review|reviewed|writerVerified|aroundGate)$/;
const ISO_TIME = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;
/** The first would be on every early row. Only the sentence tells a rollback from a restore of some resources. */
const UNBADGED: ReviewOutcome[] = ["before-statehouse", "rollback"];

function labelOf(name: string): string {
  const words = name.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return words.charAt(0).toUpperCase() + words.slice(1);
}

function DetailValue({ name, details }: { name: string; details: Record<string, unknown> }): ReactNode {
  const value = details[name];
  if (typeof value === "boolean") return value ? "yes" : "no";
  const text = revealInvisible(String(value));
  if (/At$|^expires$/.test(name) && ISO_TIME.test(text)) return <UtcTime value={text} />;
  if (name === "personal token" && details.personalTokenId)
    return `${text}, id ${shortId(String(details.personalTokenId))}`;
  return name === "writer" && !details.writerVerified ? `${text}, not verified` : text;
}

function Sentence({ entry }: { entry: AuditEntry }): ReactNode {
  return (
    <>
      <Link href={personPath(entry.actorId)} className="font-semibold hover:underline">
        {revealInvisible(markedActorLabel(entry))}
      </Link>{" "}
      {sentenceParts(entry).map(({ text, named, href }, position) =>
        href ? (
          <Link
            key={position}
            href={href}
            className="font-medium text-accent underline decoration-accent/30 underline-offset-2 hover:decoration-accent"
          >
            {revealInvisible(text)}
          </Link>
        ) : (
          <span key={position} className={named && "font-medium"}>
            {revealInvisible(text)}
          </span>
        ),
      )}
    </>
  );
}

export function EntryRow({ entry }: { entry: AuditEntry }): ReactNode {
  const details = detailsOf(entry);
  const given = Object.entries(details).filter(([, value]) => value !== null && value !== "");
  const review = reviewOutcomes.find((outcome) => outcome === details.review);
  const unmasked = entry.outcome === "ok" && ["state.reveal", "state.download"].includes(entry.action);
  const record = Object.entries({
    action: entry.action,
    time: entry.at.toISOString(),
    appKey: entry.appKey,
    client: entry.userAgent,
    ...Object.fromEntries(given.filter(([name]) => TECHNICAL.test(name))),
    ...(review && { review: countLabels[review] }),
    hash: entry.hash,
  }).filter(([, value]) => value !== null);
  return (
    <li className="flex gap-3 px-4 py-2.5">
      {entry.actorKind === "token" ? (
        <KeyRound aria-hidden className="size-6 shrink-0 rounded-full bg-subtle p-1 text-fg-muted" />
      ) : (
        <Avatar name={markedActorLabel(entry)} />
      )}
      <div className="wrap-anywhere min-w-0 flex-1 space-y-0.5">
        <div className="flex flex-wrap items-baseline justify-between gap-x-4">
          <p className="min-w-0 flex-1 basis-72 leading-6">
            <Sentence entry={entry} /> {entry.outcome === "refused" && <Badge tone="warning">Refused</Badge>}
            {entry.outcome === "failed" && <Badge tone="danger">Failed</Badge>}
            {review && !UNBADGED.includes(review) && <OutcomeBadge outcome={review} />}
            {unmasked && (
              <Badge tone="replace" className="align-middle">
                <Eye aria-hidden /> Raw data
              </Badge>
            )}
          </p>
          <UtcTime value={entry.at} className="whitespace-nowrap text-fg-subtle text-xs tabular-nums" />
        </div>
        <div className="flex flex-wrap gap-x-4 gap-y-0.5 text-fg-muted text-xs">
          {given
            .filter(([name]) => !TECHNICAL.test(name))
            .map(([name]) => (
              <span key={name}>
                <span className="text-fg-subtle">{labelOf(name)}:</span> <DetailValue name={name} details={details} />
              </span>
            ))}
          {tokenIdOf(entry) && <span className="text-fg-subtle">token id {tokenIdOf(entry)}</span>}
          {entry.ip && <span className="text-fg-subtle">from {entry.ip}</span>}
          <details className="open:basis-full">
            <summary className="w-fit cursor-pointer text-fg-subtle hover:text-fg">Entry {entry.seq}</summary>
            <dl className="mt-1.5 grid grid-cols-[auto_1fr] gap-x-4 gap-y-1 rounded-md bg-subtle p-2.5">
              {record.map(([name, value]) => (
                <Fragment key={name}>
                  <dt className="whitespace-nowrap text-fg-subtle">{labelOf(name)}</dt>
                  <dd className="font-mono">{revealInvisible(String(value))}</dd>
                </Fragment>
              ))}
            </dl>
          </details>
        </div>
      </div>
    </li>
  );
}
