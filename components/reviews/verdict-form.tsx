"use client";

import { Check, FileDiff } from "lucide-react";
import { type ReactNode, useState } from "react";
import { MentionTextarea } from "@/components/mentions/mention-textarea";
import { Button } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Dialog, DialogClose } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { useAction } from "@/components/ui/use-action";
import { useShortcuts } from "@/components/ui/use-shortcuts";
import type { Tick } from "@/lib/core/findings/ticks";
import { listed } from "@/lib/core/text/words";
import type { Verdict } from "@/lib/review/plans/review-model";
import { useDiscussion } from "./discussion-context";
import { useDraft, writeDraft } from "./drafts";
import { FindingTicks } from "./finding-ticks";

interface VerdictFormProps {
  verdict: Verdict;
  title: string;
  description: string;
  /** The words of the button that approves. */
  approval: string;
  /** Without it there is no button. A dialog that is open stays, so that nobody is cut off as they type. */
  offered: boolean;
  /** Why the verdict cannot be given now. */
  refusal: string | null;
  /** Each follows "It has". */
  cautions: (string | false)[];
  /** The high findings, each of which an approval must tick. */
  ticks: Tick[];
  /** The apps of these plans in words, where the verdict covers several. */
  named?(planIds: readonly string[], limit?: number): string;
  /** Names the revisions that were on screen, as the route takes them. */
  read: object;
  children?: ReactNode;
}

/** A pipeline may apply the moment it is approved, so a stray tap must not be enough. */
export function VerdictForm(props: VerdictFormProps): ReactNode {
  const { verdict, title, description, approval, offered, refusal, read, named, children } = props;
  const { send, draftName } = useDiscussion();
  const [open, setOpen] = useState(false);
  // One draft each, or an objection would become the note of an approval.
  const draft = draftName(verdict);
  const body = useDraft(draft);
  const approving = verdict === "approve";
  const ticks = approving ? props.ticks : [];
  // Ticks outlast closing the dialog to look at a finding, and lapse when the verdict would cover other revisions.
  const subject = JSON.stringify(read);
  const [given, setGiven] = useState({ subject, ids: new Set<string>() });
  const ticked = given.subject === subject ? given.ids : new Set<string>();
  const left = ticks.filter(({ id }) => !ticked.has(id)).length;
  const onTick = (id: string, on: boolean): void =>
    setGiven({ subject, ids: new Set(on ? [...ticked, id] : [...ticked].filter((other) => other !== id)) });
  const submit = useAction(
    async () => {
      await send("/reviews", { body: { ...read, verdict, body } });
      writeDraft(draft, "");
      setOpen(false);
    },
    { refresh: false },
  );
  const [key, name] = approving ? ["a", "Approve"] : ["r", "Request changes"];
  const isReady = refusal === null && left === 0;
  useShortcuts(offered && refusal === null ? [{ key, description: `${name}…`, run: () => setOpen(true) }] : []);

  // A verdict that has just been taken is no longer offered, which is no problem.
  const problem = submit.pending ? undefined : (refusal ?? submit.error);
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
        offered && (
          <Button
            variant={approving ? "success" : "secondary"}
            disabled={refusal !== null}
            title={`${name} (${key})`}
            aria-keyshortcuts={key}
            className="max-sm:h-10 max-sm:flex-1"
          >
            {approving ? <Check aria-hidden /> : <FileDiff aria-hidden />}
            {name}
          </Button>
        )
      }
      footer={
        <>
          {ticks.length > 0 && (
            <p role="status" className="mr-auto self-center text-fg-muted text-xs max-sm:w-full">
              {ticks.length - left} of {ticks.length} ticked
            </p>
          )}
          <DialogClose>
            <Button>Cancel</Button>
          </DialogClose>
          <Button
            variant={approving ? "success" : "danger"}
            type="submit"
            disabled={!isReady}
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
        {ticks.length > 0 && <FindingTicks ticks={ticks} ticked={ticked} onTick={onTick} named={named} />}
        {children}
        <Field
          label="Note (optional)"
          hint={
            approving
              ? "If the plan or the state changes, your approval stops counting."
              : "This blocks the apply until you withdraw it or the plan changes."
          }
        >
          <MentionTextarea
            value={body}
            maxLength={20_000}
            onChange={(event) => writeDraft(draft, event.target.value)}
          />
        </Field>
        {problem && <Callout tone="danger">{problem}</Callout>}
      </div>
    </Dialog>
  );
}
