import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Card, CardBody, CardHeader } from "@/components/ui/card";
import { CodeBlock } from "@/components/ui/code-block";
import { Link } from "@/components/ui/link";
import { can } from "@/lib/core/permissions/access";
import { DEFAULT_WORKSPACE } from "@/lib/core/terraform/workspace";
import type { Context } from "@/lib/platform/runtime/context";
import { bucketAddress, exampleBackend } from "@/lib/platform/storage/backends";
import type { Source } from "@/lib/platform/storage/port/source";
import { httpBlock } from "@/lib/writes/backend/blocks";

const EXAMPLE_APP = "my-app";
/** A block's first line is short, so on a phone the others can use the room under the copy button. */
const FULL_WIDTH = "max-sm:[&_pre]:pr-3";

function Note({ children }: { children: ReactNode }): ReactNode {
  return <p className="wrap-anywhere text-fg-muted [&_code]:text-fg [&_code]:text-xs">{children}</p>;
}

function Readiness({ ready, failing }: { ready: boolean; failing: boolean }): ReactNode {
  if (ready && failing) return <Badge tone="danger">Cannot read the bucket</Badge>;
  return <Badge tone={ready ? "success" : "neutral"}>{ready ? "Ready" : "Needs a setting"}</Badge>;
}

function BucketCard({ source, failing }: { source: Source | undefined; failing: boolean }): ReactNode {
  const backend = source?.backend ?? exampleBackend;
  const file = `${EXAMPLE_APP}.tfstate`;
  const key = source?.keys.keysFor(file, undefined)[0] ?? file;
  return (
    <Card>
      <CardHeader
        title="Keep state in your bucket"
        description="Terraform writes to the bucket, and Statehouse needs only read access."
        actions={<Readiness ready={source !== undefined} failing={failing} />}
      />
      <CardBody className="space-y-3">
        <CodeBlock
          className={FULL_WIDTH}
          label={`Copy the ${backend.type} backend block`}
          code={backend.blockFor(key, DEFAULT_WORKSPACE).text}
        />
        {source ? (
          <Note>
            Every state in <code>{source.id}</code> appears here within seconds.
          </Note>
        ) : (
          <Note>
            Restart Statehouse with <code>STATEHOUSE_SOURCES={bucketAddress(backend.type, backend.bucket)}</code> and
            the usual <code>AWS_*</code> variables. State that is already there needs no change.
          </Note>
        )}
      </CardBody>
    </Card>
  );
}

function BackendCard({
  context,
  writable,
  failing,
}: {
  context: Context;
  writable: boolean;
  failing: boolean;
}): ReactNode {
  const { settings, sources } = context.runtime;
  return (
    <Card>
      <CardHeader
        title="Keep state through Statehouse"
        description="No bucket keys to hand out, and every write has a verified author."
        actions={<Readiness ready={writable} failing={failing} />}
      />
      <CardBody className="space-y-3">
        <CodeBlock
          className={FULL_WIDTH}
          label="Copy the HTTP backend block"
          code={httpBlock(settings.url, EXAMPLE_APP)}
        />
        {!writable && (
          <Note>
            First restart Statehouse with <code>STATEHOUSE_WRITABLE={sources[0]?.id}</code>.
          </Note>
        )}
        <Note>
          {can(context.actor, "admin") ? (
            <Link href="/settings/tokens" className="text-accent underline">
              Create a token
            </Link>
          ) : (
            "Ask an admin for a token"
          )}{" "}
          with the scopes <code>state:read</code> and <code>state:write</code>, then run:
        </Note>
        <CodeBlock label="Copy the commands" code={"export TF_HTTP_PASSWORD=YOUR_TOKEN\nterraform init"} />
      </CardBody>
    </Card>
  );
}

/** The dashboard before it has any app. */
export function GettingStarted({ context, failing }: { context: Context; failing: boolean }): ReactNode {
  const { sources } = context.runtime;
  const importCommands = [
    `export STATEHOUSE_URL=${context.runtime.settings.url} STATEHOUSE_TOKEN=YOUR_TOKEN`,
    "statehouse import ./infrastructure --dry-run",
  ];
  return (
    <section aria-label="Getting started" className="grid gap-4 lg:grid-cols-2">
      <p className="text-fg-muted lg:col-span-2">No apps yet. Any one of these three ways adds the first.</p>
      <BucketCard source={sources.find(({ backend }) => backend)} failing={failing} />
      <BackendCard context={context} writable={sources.some(({ settings }) => settings.writable)} failing={failing} />
      <Card className="lg:col-span-2">
        <CardHeader
          title="Bring in local state"
          description="Copies the .tfstate files under a folder, with their backups and workspaces, and overwrites nothing."
        />
        <CardBody className="space-y-3">
          <CodeBlock label="Copy the import command" code={importCommands.join("\n")} />
          <Note>
            Run it again without <code>--dry-run</code> to store them. It prints the backend block for each app.
          </Note>
        </CardBody>
      </Card>
    </section>
  );
}
