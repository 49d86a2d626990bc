import type { ReactNode } from "react";
import { revealInvisible } from "@/lib/core/diff-view/text";

/** Text that someone gave, which is a link only if all of it is a web address. */
export function WebLink({ text, label = text }: { text: string; label?: string }): ReactNode {
  if (!/^https?:\/\/\S+$/i.test(text)) return revealInvisible(label);
  return (
    <a href={text} rel="noreferrer noopener" target="_blank" className="link">
      {revealInvisible(label)}
    </a>
  );
}
