"use client";

import { History, Link2, Network } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy-button";
import { ValueTree } from "@/components/values/value-tree";
import { resourceOf } from "@/lib/core/terraform/address";
import type { Path } from "@/lib/core/terraform/value";
import { appPath } from "@/lib/state/apps/links";
import type { ShownResource } from "@/lib/state/browse/version-page";
import { type VersionScope, valueAside } from "./value-aside";

interface ResourcePanelProps {
  scope: VersionScope;
  resource: ShownResource;
  highlight: Path | undefined;
  /** Takes a resource's address without instance keys. */
  onFollow: (dependency: string) => void;
}

function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="border-t px-4 py-3">
      <h3 className="mb-1.5 font-medium text-fg-muted text-xs">{title}</h3>
      {children}
    </section>
  );
}

export function ResourcePanel({ scope, resource, highlight, onFollow }: ResourcePanelProps): ReactNode {
  const { appId, versionId: version } = scope;
  const { key, address, deposed } = resource;
  const linkTo = (path?: Path): string => appPath(appId, { version, resource: key, path });
  return (
    <article aria-label={key}>
      <header className="flex flex-wrap items-start gap-x-3 gap-y-2 border-b px-4 py-2.5">
        <div className="min-w-0 flex-1 basis-72">
          <div className="flex items-start gap-1">
            <h2 className="wrap-anywhere mr-1 pt-0.5 font-mono font-semibold text-[13px]">{address}</h2>
            <CopyButton text={address} label="Copy address" />
            <CopyButton text={() => window.location.origin + linkTo(highlight)} label="Copy link" icon={<Link2 />} />
          </div>
          <p className="wrap-anywhere flex flex-wrap items-center gap-1.5 text-fg-subtle text-xs">
            {resource.provider}
            {resource.mode === "data" && <Badge>data source</Badge>}
            {resource.tainted && <Badge tone="warning">tainted: the next apply replaces it</Badge>}
            {deposed && <Badge tone="warning">deposed {deposed}: the next apply destroys it</Badge>}
          </p>
        </div>
        <div className="flex gap-2">
          <ButtonLink size="sm" href={`/apps/${appId}/resource?${new URLSearchParams({ resource: key, version })}`}>
            <History aria-hidden /> History and blame
          </ButtonLink>
          <ButtonLink
            size="sm"
            href={`/apps/${appId}/graph?${new URLSearchParams({ focus: resourceOf(address), version })}`}
          >
            <Network aria-hidden /> Graph
          </ButtonLink>
        </div>
      </header>
      <div className="px-2 py-2.5">
        <ValueTree
          {...resource.attributes}
          source={`/apps/${appId}/versions/${version}/value?${new URLSearchParams({ resource: key })}`}
          highlight={highlight}
          hrefOf={linkTo}
          renderAside={valueAside(scope, { address, deposed })}
        />
      </div>
      {resource.identity !== undefined && (
        <Section title="Identity">
          <ValueTree value={resource.identity} compact />
        </Section>
      )}
      {resource.dependencies.length > 0 && (
        <Section title="Depends on">
          <ul className="font-mono text-xs">
            {resource.dependencies.map((dependency) => (
              <li key={dependency}>
                <button
                  type="button"
                  className="link wrap-anywhere min-h-6 text-left"
                  onClick={() => onFollow(dependency)}
                >
                  {dependency}
                </button>
              </li>
            ))}
          </ul>
        </Section>
      )}
    </article>
  );
}
