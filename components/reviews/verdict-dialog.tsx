"use client";

import { Check, FileDiff } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Dialog, DialogClose } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Textarea } from "@/components/ui/textarea";
import { useAction } from "@/components/ui/use-action";
import { appLabel } from "@/lib/core/terraform/workspace";
import { plural } from "@/lib/core/text/words";
import type { Verdict } from "@/lib/review/plans/review-model";
import { UnknownAuthors } from "./authors";
import { useDraft, writeDraft } from "./drafts";
import { useReview } from "./review-context";

/** A pipeline may apply the moment it is approved, so a stray tap must not be enough. */
export function VerdictDialog({ verdict }: { verdict: Verdict }): ReactNode {
  const { plan, reader, reading, send, draftName } = useReview();
  const { counts, findingCounts, standing } = plan;
  const { revision } = reading;
  const [open, setOpen] = useState(false);
  const body = useDraft(draftName("verdict"));
  const approving = verdict === "approve";
  const submit = useAction(
    async () => {
      await send("/reviews", { body: { revision, verdict, body } });
      writeDraft(draftName("verdict"), "");
      setOpen(false);
    },
    { refresh: false },
  );
  const refusal = reader.refusals[verdict];
  const problem = refusal ?? submit.error;
  const cautions = [
    findingCounts.high > 0 && plural(findingCounts.high, "high finding"),
    standing.unresolvedThreads > 0 && plural(standing.unresolvedThreads, "unresolved thread"),
  ].filter(Boolean);

  return (
    <Dialog
      open={open}
      onOpenChange={(next) => {
        submit.reset();
        setOpen(next);
      }}
      title={approving ? "Approve this plan" : "Request changes"}
      description={`Revision ${revision} for ${appLabel(plan.app)}: ${counts.add} to add, ${counts.change} to change, ${counts.destroy} to destroy.`}
      trigger={
        <Button
          variant={approving ? "success" : "secondary"}
          disabled={refusal !== null}
          className="max-sm:h-10 max-sm:flex-1"
        >
          {approving ? <Check aria-hidden /> : <FileDiff aria-hidden />}
          {approving ? "Approve" : "Request changes"}
        </Button>
      }
      footer={
        <>
          <DialogClose>
            <Button>Cancel</Button>
          </DialogClose>
          <Button
            variant={approving ? "success" : "danger"}
            disabled={refusal !== null}
            pending={submit.pending}
            onClick={() => submit.run()}
          >
            {approving ? `Approve revision ${revision}` : "Request changes"}
          </Button>
        </>
      }
    >
      <div className="space-y-3">
        {approving && cautions.length > 0 && <Callout tone="warning">It has {cautions.join(" and ")}.</Callout>}
        {approving && <UnknownAuthors plain />}
        <Field
          label="Note (optional)"
          hint={
            approving
              ? "Your approval holds for these changes on this state. It lapses if either changes."
              : "This blocks the apply until you withdraw it or the plan changes."
          }
        >
          <Textarea
            value={body}
            maxLength={20_000}
            onChange={(event) => writeDraft(draftName("verdict"), event.target.value)}
          />
        </Field>
        {problem && <Callout tone="danger">{problem}</Callout>}
      </div>
    </Dialog>
  );
}
