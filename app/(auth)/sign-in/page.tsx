import { headers } from "next/headers";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { AuthCard } from "@/components/people/auth-card";
import { DemoSignIn } from "@/components/people/demo-sign-in";
import { PasswordSignIn, SingleSignOn } from "@/components/people/sign-in-forms";
import { Callout } from "@/components/ui/callout";
import { authenticate } from "@/lib/access/auth/authenticate";
import { offersDemoSignIn } from "@/lib/access/auth/demo";
import { safeNextPath } from "@/lib/access/auth/next-path";
import { authSettings } from "@/lib/access/auth/settings";
import { explainSsoFault } from "@/lib/access/auth/sso-faults";
import { currentRuntime } from "@/lib/platform/runtime/runtime";
import { type PageProps, queryOf } from "@/lib/server/routes/page";

export const metadata = { title: "Sign in" };

export default async function SignInPage(props: PageProps): Promise<ReactNode> {
  const runtime = currentRuntime();
  const requestHeaders = await headers();
  const query = await queryOf(props);
  const next = safeNextPath(query.get("next"));
  const { passwords, oidc } = authSettings(runtime.settings);

  if (offersDemoSignIn(runtime.settings, requestHeaders) && !query.has("password")) {
    return (
      <AuthCard title="Try Statehouse" description="This is sample data. Choose who to be; sign out to switch.">
        <DemoSignIn next={next} />
      </AuthCard>
    );
  }
  const fault = query.get("error");
  if (!fault && (await authenticate(runtime, requestHeaders))) redirect(next);
  return (
    <AuthCard
      title="Sign in"
      footer="Cannot sign in? Ask an admin. On a new installation, open the link that the server printed."
    >
      {fault && <Callout tone="danger">{explainSsoFault(fault)}</Callout>}
      {oidc && <SingleSignOn name={oidc.name} next={next} />}
      {oidc && passwords && (
        <p className="flex items-center gap-3 text-fg-subtle text-xs before:flex-1 before:border-line before:border-t after:flex-1 after:border-line after:border-t">
          or
        </p>
      )}
      {passwords && <PasswordSignIn next={next} primary={!oidc} />}
    </AuthCard>
  );
}
