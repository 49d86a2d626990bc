import type { ReactNode } from "react";
import { Card, CardBody, CardHeader } from "@/components/ui/card";
import type { SystemStatus } from "@/lib/admin/operations/system";
import { Facts } from "./facts";

export function InstallationCard({ status: { version, database } }: { status: SystemStatus }): ReactNode {
  const engine = `PostgreSQL ${database.version}`;
  return (
    <Card>
      <CardHeader title="Installation" />
      <CardBody className="space-y-4">
        <Facts
          facts={{
            Release: `Statehouse ${version}`,
            Database: database.kind === "embedded" ? `Embedded (${engine})` : engine,
            API: (
              <a href="/api/openapi.json" className="text-accent hover:underline">
                OpenAPI document
              </a>
            ),
          }}
        />
        <p className="text-fg-muted">
          Accounts, plans, reviews and the audit log exist only in this database. Save them with{" "}
          <code className="whitespace-nowrap font-mono text-[13px]">statehouse backup FILE</code>.
        </p>
      </CardBody>
    </Card>
  );
}
