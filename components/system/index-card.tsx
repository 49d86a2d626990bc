"use client";

import { type ReactNode, useState } from "react";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Card, CardBody, CardHeader } from "@/components/ui/card";
import { Dialog, DialogClose } from "@/components/ui/dialog";
import { Progress } from "@/components/ui/progress";
import { useAction } from "@/components/ui/use-action";
import type { SystemStatus } from "@/lib/admin/operations/system";
import { Facts } from "./facts";

function count(value: number): string {
  return value.toLocaleString("en");
}

/** The page refreshes whenever sync stores something, which keeps the progress current. */
export function IndexCard({ index: { apps, versions, gone, toRead } }: { index: SystemStatus["index"] }): ReactNode {
  const [asking, setAsking] = useState(false);
  const [started, setStarted] = useState(false);
  const rebuild = useAction(() => api("/system/rebuild", { method: "POST" }));

  async function confirm(): Promise<void> {
    if (!(await rebuild.run())) return;
    setAsking(false);
    setStarted(true);
  }

  const dialog = (
    <Dialog
      title="Rebuild the index?"
      description="Every version is downloaded from the bucket again, which takes about as long as the first sync."
      trigger={<Button size="sm">Rebuild index</Button>}
      open={asking}
      onOpenChange={setAsking}
      footer={
        <>
          <DialogClose>
            <Button>Cancel</Button>
          </DialogClose>
          <Button variant="primary" pending={rebuild.pending} onClick={confirm}>
            Rebuild
          </Button>
        </>
      }
    >
      <div className="space-y-3">
        <p>
          The dashboard stays usable meanwhile. Links, plans, approvals, the audit log and versions that the bucket has
          expired are all kept.
        </p>
        {rebuild.error && <Callout tone="danger">{rebuild.error}</Callout>}
      </div>
    </Dialog>
  );
  return (
    <Card>
      <CardHeader
        title="Index"
        description="A masked copy of the sources, which pages are drawn from."
        actions={dialog}
      />
      <CardBody>
        <Facts facts={{ Apps: count(apps), Versions: count(versions), "No longer in the bucket": count(gone) }} />
        <div role="status" className="mt-4 space-y-2 empty:mt-0">
          {toRead > 0 && (
            <>
              <p className="text-fg-muted">
                Reading from the bucket: {count(toRead)} of {count(versions)} left.
              </p>
              <Progress label="Versions read" value={versions - toRead} max={versions} />
            </>
          )}
          {toRead === 0 && started && !rebuild.pending && (
            <Callout tone="success">Every version has been read again.</Callout>
          )}
        </div>
      </CardBody>
    </Card>
  );
}
