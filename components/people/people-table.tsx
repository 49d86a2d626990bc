import type { ReactNode } from "react";
import { Avatar } from "@/components/ui/avatar";
import { Badge } from "@/components/ui/badge";
import { Table, TBody, Td, THead, Th, Tr } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import type { PersonJson } from "@/lib/admin/people/directory";
import { highestRole } from "@/lib/core/permissions/access";
import { GrantList } from "./grant-list";
import { PersonActions } from "./person-actions";
import { methodWords, roleWords } from "./words";

function Access({ person }: { person: PersonJson }): ReactNode {
  const role = highestRole([person.role, person.groupRole]);
  const unrolled =
    person.auditorByGroup || person.scopes.includes("audit") ? "Viewer, as an auditor" : "Granted apps only";
  return (
    <>
      <p className="flex flex-wrap items-center gap-x-1.5">
        {role ? roleWords[role].label : <span className="text-fg-subtle">{unrolled}</span>}
        {role !== person.role && <span className="text-fg-subtle text-xs">by group</span>}
        {person.scopes.map((scope) => (
          <Badge key={scope} tone="warning">
            {scope}
          </Badge>
        ))}
        {person.auditorByGroup && <Badge tone="warning">audit, by group</Badge>}
      </p>
      <GrantList grants={person.grants} />
    </>
  );
}

interface PeopleTableProps {
  people: PersonJson[];
  selfId: string;
}

function groupsOf({ groups, localGroups }: PersonJson): string {
  return [...new Set([...localGroups, ...groups])].sort().join(", ");
}

export function PeopleTable({ people, selfId }: PeopleTableProps): ReactNode {
  return (
    <Table>
      <THead>
        <Tr>
          <Th>Person</Th>
          <Th className="max-sm:hidden">Access</Th>
          <Th className="max-md:hidden">Signs in with</Th>
          <Th className="max-md:hidden">Last sign-in</Th>
          <Th>
            <span className="sr-only">Actions</span>
          </Th>
        </Tr>
      </THead>
      <TBody>
        {people.map((person) => (
          <Tr key={person.id}>
            <Td>
              <div className="flex items-center gap-2.5">
                <Avatar name={person.name} />
                <div className="wrap-anywhere min-w-0">
                  <p className="flex flex-wrap items-center gap-x-1.5 font-medium">
                    {person.name}
                    {person.id === selfId && <Badge>You</Badge>}
                    {person.status === "invited" && <Badge tone="info">Invited</Badge>}
                    {person.status === "disabled" && <Badge tone="danger">Disabled</Badge>}
                  </p>
                  <p className="text-fg-subtle text-xs">{[person.email, ...person.aliases].join(" · ")}</p>
                  <div className="mt-1 sm:hidden">
                    <Access person={person} />
                  </div>
                </div>
              </div>
            </Td>
            <Td className="max-sm:hidden">
              <Access person={person} />
            </Td>
            <Td className="text-fg-muted max-md:hidden">
              {person.methods.map((method) => methodWords[method]).join(", ") || "Nothing yet"}
              {groupsOf(person) && (
                <p className="max-w-56 truncate text-fg-subtle text-xs" title={groupsOf(person)}>
                  Groups: {groupsOf(person)}
                </p>
              )}
            </Td>
            <Td className="text-fg-muted max-md:hidden">
              {person.signedInAt ? <Time value={person.signedInAt} /> : "Never"}
            </Td>
            <Td className="w-0">
              <PersonActions person={person} isSelf={person.id === selfId} />
            </Td>
          </Tr>
        ))}
      </TBody>
    </Table>
  );
}
