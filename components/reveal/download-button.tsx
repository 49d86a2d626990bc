"use client";

import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { ReasonForm } from "./reason-form";

/** Long enough for the browser to have begun saving. */
const KEEP_BLOB_MS = 10_000;

async function saveVersion(url: string, reason: string): Promise<void> {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ reason }),
  }).catch(() => {
    throw new Error("Statehouse could not be reached. Check your connection and try again.");
  });
  if (!response.ok) {
    const answer: { error?: { message?: string } } | null = await response.json().catch(() => null);
    throw new Error(answer?.error?.message ?? `The server answered ${response.status}. Try again in a moment.`);
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = response.headers.get("content-disposition")?.match(/filename="(.+)"/)?.[1] ?? "state.tfstate";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_BLOB_MS);
}

export function DownloadButton({ appId, versionId }: { appId: string; versionId: string }): ReactNode {
  const [open, setOpen] = useState(false);
  async function download(reason: string): Promise<void> {
    await saveVersion(`/api/v1/apps/${appId}/versions/${versionId}/download`, reason);
    setOpen(false);
  }
  return (
    <Dialog
      open={open}
      onOpenChange={setOpen}
      title="Download the raw state"
      description="The file is exactly what the bucket holds. Nothing in it is masked."
      trigger={
        <Button>
          <Download aria-hidden /> Download
        </Button>
      }
    >
      <ReasonForm verb="Download" onSubmit={download} />
    </Dialog>
  );
}
