"use client";

import { MessageSquarePlus } from "lucide-react";
import { type ReactNode, use } from "react";
import { fetchAnswer, SourceContext, useAnswer } from "@/components/diff/answers";
import { useView } from "@/components/diff/view-context";
import { Button } from "@/components/ui/button";
import { Checkbox } from "@/components/ui/checkbox";
import { useAction } from "@/components/ui/use-action";
import type { GroupSummary } from "@/lib/core/diff-view/model";
import { ask } from "@/lib/core/diff-view/query";
import { Composer } from "./composer";
import { focusComposer } from "./composer-focus";
import { useDraft, writeDraft } from "./drafts";
import { useReview } from "./review-context";
import type { Viewed } from "./use-viewed";

/** Those that pass the filter. A page is not sent them, since there may be thousands. */
function useMembers({ key }: GroupSummary): { query: string; load(): Promise<string[]> } {
  const source = use(SourceContext);
  const query = ask("members", { list: key }, useView().listing.filter);
  return { query, load: () => fetchAnswer<string[]>(source, query) };
}

function useGroupDraft({ key }: GroupSummary): { slot: string; name: string; openName: string } {
  const { draftName } = useReview();
  return { slot: key, name: draftName(key), openName: draftName(`writing on ${key}`) };
}

export function GroupAside({ group, viewed }: { group: GroupSummary; viewed: Viewed }): ReactNode {
  const { reader } = useReview();
  const { name, openName } = useGroupDraft(group);
  const { query, load } = useMembers(group);
  const { value: members } = useAnswer<string[]>(viewed.keys.size > 0 ? query : undefined);
  const isViewed = Boolean(members?.length && members.every((key) => viewed.keys.has(key)));
  const marking = useAction(async () => viewed.mark(members ?? (await load()), !isViewed), { refresh: false });

  function write(): void {
    writeDraft(openName, "open");
    focusComposer(name);
  }

  return (
    <>
      {marking.error && (
        <span role="alert" className="text-danger">
          {marking.error}
        </span>
      )}
      {reader.canComment && (
        <Button
          data-comment
          variant="ghost"
          size="icon"
          aria-label={`Comment on ${group.title}`}
          title="Comment (c)"
          onClick={write}
        >
          <MessageSquarePlus />
        </Button>
      )}
      <Checkbox
        data-viewed
        label="All viewed"
        className="print:hidden"
        checked={isViewed}
        onChange={() => marking.run()}
      />
    </>
  );
}

/** The thread goes on the first member and names its group, since another revision may group the changes otherwise. */
export function GroupComposer({ group }: { group: GroupSummary }): ReactNode {
  const { send, reading } = useReview();
  const { slot, openName } = useGroupDraft(group);
  const { load } = useMembers(group);
  if (useDraft(openName) === "") return null;
  return (
    <div className="border-t bg-canvas @2xl:px-8 px-2 py-2.5 *:max-w-3xl">
      <Composer
        slot={slot}
        label="Write a comment on this group"
        onSend={async (body, draftId) =>
          send("/comments", {
            body: {
              body: `${body}\n\n> About the whole group: \`${group.title}\``,
              draftId,
              address: (await load())[0],
              ...reading,
            },
          })
        }
        onClose={() => writeDraft(openName, "")}
      />
    </div>
  );
}
