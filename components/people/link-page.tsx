import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { authSettings } from "@/lib/access/auth/settings";
import type { LinkPurpose } from "@/lib/access/auth/tables";
import { readLink } from "@/lib/admin/people/links";
import { currentRuntime } from "@/lib/platform/runtime/runtime";
import { type PageProps, queryOf } from "@/lib/server/routes/page";
import { AuthCard } from "./auth-card";
import { LinkForm } from "./link-form";

const words: Record<LinkPurpose, { title: string; description: string; submit: string }> = {
  "set-up": {
    title: "Create the first admin",
    description: "This account can then invite everyone else.",
    submit: "Create admin",
  },
  invitation: {
    title: "Welcome to Statehouse",
    description: "An admin has invited you. Choose a password to finish.",
    submit: "Join",
  },
  reset: {
    title: "Choose a new password",
    description: "An admin has reset your sign-in.",
    submit: "Save and sign in",
  },
  recovery: {
    title: "Recover this admin account",
    description: "Its other sessions will end.",
    submit: "Recover and sign in",
  },
};

/** The page behind every one-time link. */
export async function LinkPage(props: PageProps): Promise<ReactNode> {
  const runtime = currentRuntime();
  const token = (await queryOf(props)).get("token") ?? "";
  const link = await readLink(runtime, token);
  if (!link) {
    return (
      <AuthCard
        title="This link no longer works"
        description="It has been used, replaced or has expired. Ask an admin for a new one. While there is no admin, each start of the server prints a new set-up link."
      >
        <ButtonLink href="/sign-in" className="w-full">
          Go to sign-in
        </ButtonLink>
      </AuthCard>
    );
  }
  const { title, description, submit } = words[link.purpose];
  const { passwords } = authSettings(runtime.settings);
  return (
    <AuthCard title={title} description={description}>
      <LinkForm token={token} email={link.user?.email} passwords={passwords} submit={submit} />
    </AuthCard>
  );
}
