import type { ReactNode } from "react";
import { UntilMasked } from "@/components/masking/progress";
import { UploadSchemaButton } from "@/components/masking/settings-actions";
import { ConfigRules, Schemas, StoredRules } from "@/components/masking/settings-lists";
import { Card, CardBody, CardHeader } from "@/components/ui/card";
import { getMaskingOverview, getMaskingProgress } from "@/lib/admin/masking/overview";
import { plural } from "@/lib/core/text/words";
import { orRefusalPage, pageContext } from "@/lib/server/routes/page";

export const metadata = { title: "Masking" };

export default async function MaskingPage(): Promise<ReactNode> {
  const context = await pageContext();
  const { rules, schemas, declaredSecrets, config } = await orRefusalPage(getMaskingOverview(context));
  const { done } = await getMaskingProgress(context);
  return (
    <div className="space-y-4">
      {!done && (
        <Card role="status" className="px-4 py-3 empty:hidden">
          <UntilMasked />
        </Card>
      )}
      <Card>
        <CardHeader title="Rules" description="Made by admins, beside a value." />
        <StoredRules rules={rules} />
      </Card>
      <Card>
        <CardHeader title="Marked as secret" />
        <CardBody className="text-fg-muted">
          <strong className="text-fg">{plural(declaredSecrets, "value")}.</strong> Statehouse keeps only keyed hashes
          that find them, so they cannot be listed or shown again.
        </CardBody>
      </Card>
      <Card>
        <CardHeader
          title="Provider schemas"
          description="They say which attributes are sensitive and which lists are sets. The common providers are built in."
          actions={<UploadSchemaButton />}
        />
        <Schemas uploaded={schemas} configured={config.schemas} />
      </Card>
      <Card>
        <CardHeader
          title="Rules in the config file"
          description="To change them, edit the file that STATEHOUSE_CONFIG names, and restart."
        />
        <ConfigRules config={config} />
      </Card>
    </div>
  );
}
