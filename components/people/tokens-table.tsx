import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Table, TBody, Td, THead, Th, Tr } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import type { TokenJson } from "@/lib/access/auth/tokens";
import { explicitPermissions } from "@/lib/core/permissions/access";
import { DAY_MS } from "@/lib/core/time/units";
import { DeleteButton } from "./delete-button";
import { GrantList } from "./grant-list";
import { roleWords } from "./words";

const SOON_MS = 14 * DAY_MS;

function Status({ token: { status, expiresAt, personalTo } }: { token: TokenJson }): ReactNode {
  if (status === "revoked") return <Badge>Revoked</Badge>;
  if (status === "expired") return <Badge tone="danger">Expired</Badge>;
  if (status === "suspended") return <Badge tone="danger">{personalTo ? "Owner" : "Creator"} disabled</Badge>;
  return Date.parse(expiresAt) - Date.now() < SOON_MS && <Badge tone="warning">Expires soon</Badge>;
}

function Access({ token }: { token: TokenJson }): ReactNode {
  return (
    <>
      <p className="mb-0.5 flex flex-wrap gap-1">
        {token.scopes.map((scope) => (
          <Badge key={scope} tone={scope === "admin" || explicitPermissions.includes(scope) ? "warning" : "neutral"}>
            {scope}
          </Badge>
        ))}
      </p>
      {token.role && <p className="text-fg-muted text-xs leading-5">{roleWords[token.role].label} on every app</p>}
      <GrantList grants={token.grants} />
    </>
  );
}

/** With `own`, they are the reader's personal tokens. */
export function TokensTable({ tokens, own }: { tokens: TokenJson[]; own?: boolean }): ReactNode {
  const revokedLast = tokens.toSorted((a, b) => Number(a.status === "revoked") - Number(b.status === "revoked"));
  return (
    <Table>
      <THead>
        <Tr>
          <Th>Token</Th>
          <Th className="max-md:hidden">May</Th>
          <Th className="max-md:hidden">Last used</Th>
          <Th className="max-md:hidden">Expires</Th>
          <Th>
            <span className="sr-only">Actions</span>
          </Th>
        </Tr>
      </THead>
      <TBody>
        {revokedLast.map((token) => {
          const lastUse = token.lastUsedAt ? <Time value={token.lastUsedAt} /> : "Never";
          const revoked = token.status === "revoked";
          return (
            <Tr key={token.id}>
              <Td className="wrap-anywhere">
                <p className="flex flex-wrap items-center gap-x-1.5 font-medium">
                  <Link href={`/audit/people/${token.personalTo ?? token.id}`} className="hover:underline">
                    {token.name}
                  </Link>
                  {token.personalTo && !own && <Badge>Personal</Badge>}
                  <Status token={token} />
                </p>
                <p className="text-fg-subtle text-xs">
                  <code>…{token.hint}</code>
                  {!own && ` · ${token.personalTo ? "acts as" : "created by"} ${token.createdBy}`}
                </p>
                <div className="mt-1.5 md:hidden">
                  <Access token={token} />
                  <p className="text-fg-subtle text-xs">
                    Last used: {lastUse}
                    {!revoked && (
                      <>
                        {" "}
                        · Expires: <Time value={token.expiresAt} />
                      </>
                    )}
                  </p>
                </div>
              </Td>
              <Td className="max-md:hidden">
                <Access token={token} />
              </Td>
              <Td className="text-fg-muted max-md:hidden">{lastUse}</Td>
              <Td className="text-fg-muted max-md:hidden">{!revoked && <Time value={token.expiresAt} />}</Td>
              <Td className="w-0">
                {!revoked && (
                  <DeleteButton
                    path={`${own ? "/me" : ""}/tokens/${token.id}`}
                    verb="Revoke"
                    of={token.name}
                    title={`Revoke ${token.name}?`}
                    description="Whatever uses it is refused from now on. This cannot be undone."
                  />
                )}
              </Td>
            </Tr>
          );
        })}
      </TBody>
    </Table>
  );
}
