"use client";

import { Check, FileDiff } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Dialog, DialogClose } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Textarea } from "@/components/ui/textarea";
import { useAction } from "@/components/ui/use-action";
import { listed } from "@/lib/core/text/words";
import type { Verdict } from "@/lib/review/plans/review-model";
import { useDiscussion } from "./discussion-context";
import { useDraft, writeDraft } from "./drafts";

interface VerdictFormProps {
  verdict: Verdict;
  title: string;
  description: string;
  /** The words of the button that approves. */
  approval: string;
  /** Why the verdict cannot be given now. */
  refusal: string | null;
  /** Each follows "It has". */
  cautions: (string | false)[];
  /** Names the revisions that were on screen, as the route takes them. */
  read: object;
  children?: ReactNode;
}

/** A pipeline may apply the moment it is approved, so a stray tap must not be enough. */
export function VerdictForm(props: VerdictFormProps): ReactNode {
  const { verdict, title, description, approval, refusal, read, children } = props;
  const { send, draftName } = useDiscussion();
  const [open, setOpen] = useState(false);
  const body = useDraft(draftName("verdict"));
  const approving = verdict === "approve";
  const submit = useAction(
    async () => {
      await send("/reviews", { body: { ...read, verdict, body } });
      writeDraft(draftName("verdict"), "");
      setOpen(false);
    },
    { refresh: false },
  );
  const problem = refusal ?? submit.error;
  const cautions = props.cautions.filter((caution) => caution !== false);

  return (
    <Dialog
      open={open}
      onOpenChange={(next) => {
        submit.reset();
        setOpen(next);
      }}
      title={title}
      description={description}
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
            {approving ? approval : "Request changes"}
          </Button>
        </>
      }
    >
      <div className="space-y-3">
        {approving && cautions.length > 0 && <Callout tone="warning">It has {listed(cautions)}.</Callout>}
        {children}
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
