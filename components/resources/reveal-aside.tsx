import type { ComponentProps, ReactNode } from "react";
import { RevealButton } from "@/components/reveal/reveal-button";
import { isPartial, isSecret, type Path, type Shown } from "@/lib/core/terraform/value";

export interface VersionScope {
  appId: string;
  versionId: string;
  canReveal: boolean;
}

/** Puts a Reveal button beside each masked value, for those who hold the permission. */
export function revealAside(
  { appId, versionId, canReveal }: VersionScope,
  target: ComponentProps<typeof RevealButton>["target"],
): (path: Path, value: Shown) => ReactNode {
  return (path, value) =>
    canReveal &&
    (isSecret(value) || isPartial(value)) && (
      <RevealButton appId={appId} versionId={versionId} target={target} path={path} />
    );
}
