import { ShieldX } from "lucide-react";
import type { ReactNode } from "react";
import { DeadEnd } from "@/components/shell/dead-end";
import { pageContext } from "@/lib/http/page";

export const metadata = { title: "Not allowed" };

export default async function NotAllowedPage(): Promise<ReactNode> {
  const { actor } = await pageContext();
  return (
    <DeadEnd icon={<ShieldX />} title="Your role does not allow this">
      You are signed in as {actor.name}. An admin can change your role or give you access to an app.
    </DeadEnd>
  );
}
