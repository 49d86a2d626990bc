import type { ComponentProps, ReactNode } from "react";
import { ValueControl } from "@/components/masking/buttons";
import { RevealButton } from "@/components/reveal/reveal-button";
import { isPartial, isSecret, type Path, type Shown } from "@/lib/core/terraform/value";

export interface VersionScope {
  appId: string;
  versionId: string;
  canReveal: boolean;
}

/** Puts Reveal beside each masked value, for those who hold the permission, and an admin's masking controls. */
export function valueAside(
  { appId, versionId, canReveal }: VersionScope,
  target: ComponentProps<typeof RevealButton>["target"],
): (path: Path, value: Shown) => ReactNode {
  const resource = "output" in target ? `output.${target.output}` : target.address;
  return (path, value) => (
    <>
      <ValueControl value={value} spot={{ resource, path }} />
      {canReveal && (isSecret(value) || isPartial(value)) && (
        <RevealButton appId={appId} versionId={versionId} target={target} path={path} />
      )}
    </>
  );
}
