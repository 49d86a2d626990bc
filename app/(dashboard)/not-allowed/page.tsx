import { ShieldX } from "lucide-react";
import type { ReactNode } from "react";
import { DeadEnd } from "@/components/shell/dead-end";
import { actorOfUser } from "@/lib/access/auth/actors";
import { can } from "@/lib/core/permissions/access";
import { pageContext } from "@/lib/server/routes/page";

export const metadata = { title: "Not allowed" };

export default async function NotAllowedPage(): Promise<ReactNode> {
  const { actor, runtime } = await pageContext();
  const withGroups = await actorOfUser(runtime, actor.id);
  if (withGroups && (withGroups.role !== actor.role || withGroups.grants.length > actor.grants.length)) {
    return (
      <DeadEnd icon={<ShieldX />} title="Your groups count only after single sign-on">
        You are signed in as {actor.name}, but not through the identity provider. Sign out, and use single sign-on.
      </DeadEnd>
    );
  }
  if (!can(actor, "view", "any")) {
    return (
      <DeadEnd icon={<ShieldX />} title="You have no access to any app" home="Check again">
        You are signed in as {actor.name}. Ask an admin for a role, or for access to an app.
      </DeadEnd>
    );
  }
  return (
    <DeadEnd icon={<ShieldX />} title="Your role does not allow this">
      You are signed in as {actor.name}. An admin can change your role or give you access to an app.
    </DeadEnd>
  );
}
