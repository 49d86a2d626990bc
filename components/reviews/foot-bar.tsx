import { MessageSquare } from "lucide-react";
import type { ReactNode } from "react";
import { buttonClass } from "@/components/ui/button";
import { SkipLink } from "@/components/ui/skip-link";

/** Stays at the foot of the screen, so that a verdict is never a scroll away. */
export function FootBar({ children }: { children: ReactNode }): ReactNode {
  return (
    <section
      id="review"
      aria-label="Your review"
      tabIndex={-1}
      data-focus-home
      data-sticky
      className="-outline-offset-2 sticky bottom-0 z-20 -mx-4 flex flex-wrap items-center gap-x-4 gap-y-1.5 border-line-strong border-t bg-surface px-4 py-2 sm:-mx-6 sm:px-6 min-[1481px]:rounded-t-lg min-[1481px]:border-x print:hidden"
    >
      {children}
    </section>
  );
}

export function SkipToReview(): ReactNode {
  return <SkipLink href="#review">Skip to your review</SkipLink>;
}

export function ConversationLink({ unresolved }: { unresolved: number }): ReactNode {
  return (
    <a href="#conversation" className={buttonClass({ variant: "ghost", size: "sm" })}>
      <MessageSquare aria-hidden />
      {unresolved > 0 ? `${unresolved.toLocaleString("en")} unresolved` : "Conversation"}
    </a>
  );
}
