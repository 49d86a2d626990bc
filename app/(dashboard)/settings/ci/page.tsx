import { Workflow } from "lucide-react";
import type { ReactNode } from "react";
import { TrustButton } from "@/components/people/trust-actions";
import { TrustList } from "@/components/people/trust-list";
import { Card, CardBody, CardHeader } from "@/components/ui/card";
import { CodeBlock } from "@/components/ui/code-block";
import { EmptyState } from "@/components/ui/empty-state";
import { listTrusted } from "@/lib/access/ci/trust";
import { listAppNames } from "@/lib/admin/people/grants";
import { orRefusalPage, pageContext } from "@/lib/server/routes/page";

export const metadata = { title: "CI" };

const DOWNLOAD = `curl -fsSO "$STATEHOUSE_URL/api/client/statehouse.mjs"
curl -fsS "$STATEHOUSE_URL/api/client/statehouse.mjs.sha256" | sha256sum -c
node statehouse.mjs plan submit tfplan`;

function jobSettings(url: string): Record<string, string> {
  return {
    "GitHub Actions": `permissions:\n  contents: read\n  id-token: write\nenv:\n  STATEHOUSE_URL: ${url}`,
    "GitLab CI": `id_tokens:\n  STATEHOUSE_ID_TOKEN:\n    aud: ${url}\nvariables:\n  STATEHOUSE_URL: ${url}`,
  };
}

function Snippet({ title, code }: { title: string; code: string }): ReactNode {
  return (
    <div className="min-w-0 space-y-1.5">
      <p className="font-medium">{title}</p>
      <CodeBlock code={code} />
    </div>
  );
}

export default async function CiPage(): Promise<ReactNode> {
  const context = await pageContext();
  const trusted = await orRefusalPage(listTrusted(context));
  const apps = await listAppNames(context);
  return (
    <div className="space-y-5">
      <Card>
        <CardHeader
          title="Trusted repositories"
          description="Their jobs need no stored token, and can act only on their own repository’s plans."
          actions={<TrustButton apps={apps} />}
        />
        {trusted.length > 0 ? (
          <TrustList trusted={trusted} apps={apps} />
        ) : (
          <EmptyState icon={<Workflow />} title="No repository is trusted yet">
            Trust one, and its GitHub Actions or GitLab CI jobs sign in with their own OIDC token.
          </EmptyState>
        )}
      </Card>
      <Card>
        <CardHeader
          title="In the job"
          description="Leave STATEHOUSE_TOKEN unset, and the command signs in by itself."
        />
        <CardBody className="space-y-4">
          <div className="grid gap-4 md:grid-cols-2">
            {Object.entries(jobSettings(context.runtime.settings.url)).map(([title, code]) => (
              <Snippet key={title} title={title} code={code} />
            ))}
          </div>
          <Snippet title="Download this server’s client, which needs only Node" code={DOWNLOAD} />
        </CardBody>
      </Card>
    </div>
  );
}
