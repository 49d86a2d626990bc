"use client";

import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { ValueTree } from "@/components/values/value-tree";
import type { Excerpt } from "@/lib/core/diff-view/excerpt";
import { readPath } from "@/lib/core/diff-view/query";
import type { Path } from "@/lib/core/terraform/value";
import { type VersionScope, valueAside } from "./value-aside";

/** `outputs` is a map from each output's name to its value. */
export function OutputList({ scope, outputs }: { scope: VersionScope; outputs: Excerpt }): ReactNode {
  const highlight = readPath(useSearchParams().get("path"));
  const hrefOf = (path: Path): string =>
    `/apps/${scope.appId}/outputs?${new URLSearchParams({ version: scope.versionId, path: JSON.stringify(path) })}`;
  return (
    <ValueTree
      {...outputs}
      source={`/apps/${scope.appId}/versions/${scope.versionId}/value?`}
      highlight={highlight}
      hrefOf={hrefOf}
      renderAside={([name, ...path], value) => valueAside(scope, { output: String(name) })(path, value)}
    />
  );
}
