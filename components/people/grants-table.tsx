import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Table, TBody, Td, THead, Th, Tr } from "@/components/ui/table";
import type { HeldGrant } from "@/lib/admin/people/grants";
import type { AppName } from "@/lib/core/permissions/access";
import { DeleteButton } from "./delete-button";
import { PatternMatches } from "./pattern-matches";
import { roleWords } from "./words";

export function GrantsTable({ grants, apps }: { grants: HeldGrant[]; apps: AppName[] }): ReactNode {
  return (
    <Table>
      <THead>
        <Tr>
          <Th>Who</Th>
          <Th className="max-sm:hidden">Role and apps</Th>
          <Th>
            <span className="sr-only">Actions</span>
          </Th>
        </Tr>
      </THead>
      <TBody>
        {grants.map((grant) => {
          const access = (
            <>
              <p className="wrap-anywhere">
                {roleWords[grant.role].label} on <code className="text-[13px]">{grant.pattern}</code>
                {grant.auditor && ", and auditor"}
              </p>
              <p className="text-fg-subtle text-xs">
                <PatternMatches patterns={[grant.pattern]} apps={apps} />
              </p>
            </>
          );
          return (
            <Tr key={grant.id}>
              <Td>
                <p className="wrap-anywhere flex flex-wrap items-center gap-x-1.5 font-medium">
                  {grant.holder.name}
                  {grant.holder.kind !== "user" && <Badge>{grant.holder.kind}</Badge>}
                </p>
                <div className="sm:hidden">{access}</div>
              </Td>
              <Td className="max-sm:hidden">{access}</Td>
              <Td className="w-0">
                <DeleteButton
                  path={`/grants/${grant.id}`}
                  of={`${grant.pattern} from ${grant.holder.name}`}
                  title="Remove this grant?"
                  description={`${grant.holder.name} loses the ${grant.role} role on ${grant.pattern} at once.`}
                />
              </Td>
            </Tr>
          );
        })}
      </TBody>
    </Table>
  );
}
