import { KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import { NewTokenButton } from "@/components/people/token-actions";
import { TokensTable } from "@/components/people/tokens-table";
import { Callout } from "@/components/ui/callout";
import { Card, CardHeader } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { listTokens } from "@/lib/access/auth/tokens";
import { listAppNames } from "@/lib/admin/people/grants";
import { orRefusalPage, pageContext } from "@/lib/server/routes/page";

export const metadata = { title: "Tokens" };

export default async function TokensPage(): Promise<ReactNode> {
  const context = await pageContext();
  const tokens = await orRefusalPage(listTokens(context));
  return (
    <div className="space-y-5">
      <Card>
        <CardHeader
          title="Tokens"
          description="For pipelines, scripts and the state backend. No token can approve a plan."
          actions={<NewTokenButton apps={await listAppNames(context)} />}
        />
        {tokens.length > 0 ? (
          <TokensTable tokens={tokens} />
        ) : (
          <EmptyState icon={<KeyRound />} title="No tokens yet">
            Create one with the CI preset to submit and apply plans from a pipeline.
          </EmptyState>
        )}
      </Card>
      {context.runtime.settings.adminToken && (
        <Callout>
          <code>STATEHOUSE_ADMIN_TOKEN</code> is set. It has every scope and never expires, so unset it once your
          automated set-up is done.
        </Callout>
      )}
    </div>
  );
}
