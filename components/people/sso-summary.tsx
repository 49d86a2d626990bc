import type { ReactNode } from "react";
import { Card, CardHeader } from "@/components/ui/card";
import { everyoneRefusal } from "@/lib/access/auth/oidc-issuers";
import { authSettings } from "@/lib/access/auth/settings";
import type { Settings } from "@/lib/platform/settings/settings";
import { Facts } from "./facts";

export function SsoSummary({ settings }: { settings: Settings }): ReactNode {
  const { oidc, passwords } = authSettings(settings);
  const mapping = oidc?.roles.map(({ group, role, auditor }) => (
    <p key={`${group} ${role} ${auditor}`}>
      <code className="text-[13px]">{group}</code> → {auditor ? "auditor" : role}
    </p>
  ));
  return (
    <Card>
      <CardHeader title="Single sign-on" description="Set with the server's STATEHOUSE_OIDC_* variables." />
      <Facts
        facts={{
          Provider: oidc?.issuer ?? "None. Set STATEHOUSE_OIDC_ISSUER to use any OpenID Connect provider.",
          "Redirect URI": <code className="text-[13px]">{settings.url}/api/auth/callback/oidc</code>,
          "Groups claim": oidc?.groupsClaim,
          "Roles by group": mapping?.length === 0 ? "None. Set STATEHOUSE_OIDC_ROLES." : mapping,
          "Grants to *": oidc && everyoneRefusal(oidc) && `Ignored. ${everyoneRefusal(oidc)}`,
          Passwords: passwords ? "On" : "Off",
        }}
      />
    </Card>
  );
}
