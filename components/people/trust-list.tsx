import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Time } from "@/components/ui/time";
import type { TrustJson } from "@/lib/access/ci/json";
import type { AppName } from "@/lib/core/permissions/access";
import { hostedIssuers } from "@/lib/core/permissions/ci-services";
import { DeleteButton } from "./delete-button";
import { TrustButton } from "./trust-actions";
import { ciServiceWords } from "./words";

function Rights({ trust: { scopes, pattern, applyRef } }: { trust: TrustJson }): ReactNode {
  return (
    <div className="wrap-anywhere min-w-0 flex-1 basis-64">
      <p className="mb-0.5 flex flex-wrap gap-1">
        {scopes.map((scope) => (
          <Badge key={scope}>{scope}</Badge>
        ))}
      </p>
      <p className="text-fg-muted text-xs leading-5">
        On <code>{pattern}</code>
        {scopes.includes("plan:apply") && (
          <>
            {" "}
            · applies{" "}
            {applyRef ? (
              <>
                only from <code>{applyRef}</code>
              </>
            ) : (
              "from any branch"
            )}
          </>
        )}
      </p>
    </div>
  );
}

export function TrustList({ trusted, apps }: { trusted: TrustJson[]; apps: AppName[] }): ReactNode {
  return (
    <ul aria-label="Trusted repositories" className="divide-y">
      {trusted.map((trust) => (
        <li key={trust.id} className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
          <div className="wrap-anywhere w-80 max-w-full">
            <p className="font-medium">{trust.name}</p>
            <p className="text-fg-subtle text-xs">
              {ciServiceWords[trust.service].label}
              {trust.issuer !== hostedIssuers[trust.service] && ` at ${new URL(trust.issuer).host}`} · id{" "}
              {trust.repositoryId}
            </p>
            <p className="text-fg-subtle text-xs">
              Last sign-in: {trust.lastUsedAt ? <Time value={trust.lastUsedAt} /> : "never"}
            </p>
          </div>
          <Rights trust={trust} />
          <div className="flex gap-2">
            <TrustButton trust={trust} apps={apps} />
            <DeleteButton
              path={`/trusted-repositories/${trust.id}`}
              of={trust.name}
              title={`Stop trusting ${trust.name}?`}
              description="Its jobs are refused from now on, running ones too. Its plans stay."
            />
          </div>
        </li>
      ))}
    </ul>
  );
}
