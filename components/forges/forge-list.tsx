"use client";

import { GitPullRequest, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, messageOf } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { useOpener } from "@/components/ui/use-opener";
import type { ForgeJson, ForgeTestJson } from "@/lib/review/forges/json";
import { ForgeCard } from "./forge-card";
import { ConnectDialog } from "./forge-dialogs";

export function ForgeList({ forges }: { forges: ForgeJson[] }): ReactNode {
  const [connecting, setConnecting] = useState(false);
  const opener = useOpener(connecting);
  const [tests, setTests] = useState<Record<string, ForgeTestJson>>({});

  async function test(id: string): Promise<void> {
    const result = await api<ForgeTestJson>(`/forges/${id}/test`, { method: "POST" }).catch((error: unknown) => ({
      ok: false,
      account: null,
      message: messageOf(error),
    }));
    setTests((before) => ({ ...before, [id]: result }));
  }

  return (
    <div className="space-y-4">
      <div className="flex flex-wrap items-center justify-between gap-3">
        <p className="min-w-0 flex-1 basis-64 text-fg-muted">
          Show on each pull request whether its plans are approved, with one status and one comment.
        </p>
        <Button ref={opener} variant="primary" onClick={() => setConnecting(true)}>
          <Plus /> Connect a forge
        </Button>
      </div>
      {forges.map((forge) => (
        <ForgeCard key={forge.id} forge={forge} tested={tests[forge.id]} onTest={test} />
      ))}
      {forges.length === 0 && (
        <Card>
          <EmptyState icon={<GitPullRequest />} title="No forge is connected">
            Connect GitHub, GitLab, Gitea, Forgejo or Azure DevOps, so that a merge can wait for approval.
          </EmptyState>
        </Card>
      )}
      {connecting && <ConnectDialog onClose={() => setConnecting(false)} onSaved={test} />}
    </div>
  );
}
