import { Users } from "lucide-react";
import type { ReactNode } from "react";
import { InviteButton } from "@/components/people/invite-button";
import { PeopleTable } from "@/components/people/people-table";
import { Card, CardHeader } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { Input } from "@/components/ui/input";
import { authSettings } from "@/lib/access/auth/settings";
import { listUsers } from "@/lib/admin/people/directory";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";

export const metadata = { title: "People" };

export default async function PeoplePage(props: PageProps): Promise<ReactNode> {
  const context = await pageContext();
  const filter = (await queryOf(props)).get("q") ?? "";
  const people = (await orRefusalPage(listUsers(context))).filter(({ name, email }) =>
    `${name} ${email}`.toLowerCase().includes(filter.trim().toLowerCase()),
  );
  const { passwords } = authSettings(context.runtime.settings);
  return (
    <Card>
      <CardHeader
        title="People"
        description="A role here covers every app. Changes take effect at once."
        actions={
          <>
            <form>
              <Input
                name="q"
                type="search"
                aria-label="Find a person"
                placeholder="Find a person"
                defaultValue={filter}
                className="w-48"
              />
            </form>
            <InviteButton passwords={passwords} />
          </>
        }
      />
      {people.length > 0 ? (
        <PeopleTable people={people} selfId={context.actor.id} />
      ) : (
        <EmptyState icon={<Users />} title="Nobody matches">
          Try part of a name or email, or invite them.
        </EmptyState>
      )}
    </Card>
  );
}
