"use client";

import { useQueryClient } from "@tanstack/react-query";
import { Fragment, type ReactNode } from "react";
import { IdentifyAuthor } from "@/components/people/identify-author";
import { Badge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import { groupBy } from "@/lib/core/lists/group-by";
import { listed } from "@/lib/core/text/words";
import type { Author } from "@/lib/review/authors/json";
import { useReview } from "./review-context";

function AuthorName({ author: { name, accounts } }: { author: Author }): ReactNode {
  if (name === null) return "an unnamed author";
  if (accounts.length === 0) return `${name} (no account)`;
  return <span title={name}>{listed(accounts.map((account) => account.name))}</span>;
}

function Vouched(): ReactNode {
  return (
    <>
      {" "}
      <Badge tone="success" title="The forge says that they opened the pull request that this job ran for.">
        Vouched for by the forge
      </Badge>
    </>
  );
}

/** Follows "by". A person who was named by both an address and a login is shown once. */
export function AuthorNames({ authors }: { authors: Author[] }): ReactNode {
  const people = [...groupBy(authors, ({ accounts, name }) => accounts[0]?.id ?? name ?? "")];
  return people.map(([key, same], index) => (
    <Fragment key={key}>
      {index > 0 && (index === people.length - 1 ? " and " : ", ")}
      {same[0] && <AuthorName author={same[0]} />}
      {same.some(({ vouched }) => vouched) && <Vouched />}
    </Fragment>
  ));
}

export function RevisionAuthors({ revision }: { revision: number }): ReactNode {
  const { plan, revisions } = useReview();
  const authors = revisions.find((other) => other.revision === revision)?.authors ?? [];
  return authors.length > 0 ? <AuthorNames authors={authors} /> : plan.author;
}

/** Those of every revision, since no author of any may approve. */
export function UnknownAuthors({ plain }: { plain?: boolean }): ReactNode {
  const { plan, revisions, reader } = useReview();
  if (plan.noChanges || !["open", "approved", "changes-requested"].includes(plan.status)) return null;
  const unknown = revisions.flatMap(({ authors }) => authors).filter(({ accounts }) => accounts.length === 0);
  return <UnknownAuthorNotes unknown={unknown} isAdmin={reader.isAdmin} plain={plain} />;
}

interface UnknownAuthorNotesProps {
  unknown: Author[];
  isAdmin: boolean;
  /** Leaves out what an admin can do about it. */
  plain?: boolean;
}

export function UnknownAuthorNotes({ unknown, isAdmin, plain }: UnknownAuthorNotesProps): ReactNode {
  const client = useQueryClient();
  return [...new Set(unknown.map(({ name }) => name))].map((name) => {
    const owners = unknown.flatMap((author) => (author.name === name && author.tokenOwner?.name) || []);
    const identifiable = name !== null && isAdmin && !plain;
    return (
      <Callout
        key={name}
        tone="warning"
        actions={identifiable && <IdentifyAuthor alias={name} onDone={() => client.invalidateQueries()} />}
      >
        {name === null ? (
          "No author was named"
        ) : (
          <>
            The author <strong className="font-semibold">{name}</strong> matches no account
          </>
        )}
        , so Statehouse cannot tell whether an approver wrote this change.
        {name !== null && !isAdmin && " An admin can say who it is."}
        {owners.length > 0 && ` It came through a token of ${listed([...new Set(owners)])}, who cannot approve it.`}
      </Callout>
    );
  });
}
