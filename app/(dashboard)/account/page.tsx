import { headers } from "next/headers";
import type { ReactNode } from "react";
import { MailChoice } from "@/components/notifications/mail-choice";
import { ChangePassword, SignOutElsewhere } from "@/components/people/account-forms";
import { Facts } from "@/components/people/facts";
import { GrantList } from "@/components/people/grant-list";
import { NewTokenButton } from "@/components/people/token-actions";
import { TokensTable } from "@/components/people/tokens-table";
import { methodWords, roleWords } from "@/components/people/words";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Card, CardBody, CardHeader } from "@/components/ui/card";
import { PageHeader } from "@/components/ui/page-header";
import { Time } from "@/components/ui/time";
import { sessionOf } from "@/lib/access/auth/sessions";
import { getOwnMail } from "@/lib/admin/mail/preferences";
import { getOwnAccount } from "@/lib/admin/people/account";
import { listOwnTokens } from "@/lib/admin/people/personal-tokens";
import { personalScopes } from "@/lib/core/permissions/access";
import { pageContext } from "@/lib/server/routes/page";

export const metadata = { title: "Account" };

export default async function AccountPage(): Promise<ReactNode> {
  const context = await pageContext();
  const { actor } = context;
  const { hasPassword, aliases, sessions } = await getOwnAccount(context);
  const tokens = actor.kind === "user" ? await listOwnTokens(context) : [];
  const ownScopes = actor.kind === "user" ? personalScopes(actor) : [];
  const current = await sessionOf(context.runtime, await headers());
  return (
    <div className="max-w-3xl space-y-5">
      <PageHeader title="Account" actions={<ButtonLink href={`/audit/people/${actor.id}`}>Your activity</ButtonLink>} />
      <Card>
        <CardHeader
          title="You"
          description="An admin can change your name, your access, and the addresses and logins that you commit under."
        />
        <Facts
          facts={{
            Name: actor.displayName,
            Email: actor.name,
            "Also commits as": aliases.length > 0 && aliases.join(", "),
            "On every app": actor.role ? roleWords[actor.role].label : "No role",
            "On some apps": actor.grants.length > 0 && <GrantList grants={actor.grants} />,
            "Reveal secrets": actor.scopes.includes("reveal") ? "Allowed" : "Not allowed",
          }}
        />
      </Card>
      {actor.kind === "user" && <MailChoice email={actor.name} mail={await getOwnMail(context)} />}
      {hasPassword && (
        <Card>
          <CardHeader title="Password" />
          <CardBody>
            <ChangePassword email={actor.name} />
          </CardBody>
        </Card>
      )}
      <Card>
        <CardHeader
          title="Personal tokens"
          description="Run the command under your own name and rights. No token can approve."
          actions={ownScopes.length > 0 && <NewTokenButton ownScopes={ownScopes} />}
        />
        {tokens.length > 0 ? (
          <TokensTable tokens={tokens} own />
        ) : (
          <CardBody className="text-fg-muted">You have none.</CardBody>
        )}
      </Card>
      <Card>
        <CardHeader title="Where you are signed in" actions={sessions.length > 1 && <SignOutElsewhere />} />
        <ul className="divide-y">
          {sessions.map(({ id, method, ip, userAgent, startedAt }) => (
            <li key={id} className="px-4 py-2.5">
              <p className="flex flex-wrap items-center gap-x-1.5">
                <span>
                  {methodWords[method]}, {ip && `from ${ip}, `}
                  <Time value={startedAt} />
                </span>
                {id === current?.id && <Badge tone="success">This browser</Badge>}
              </p>
              <p className="truncate text-fg-subtle text-xs">{userAgent}</p>
            </li>
          ))}
        </ul>
      </Card>
    </div>
  );
}
