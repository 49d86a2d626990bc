import type { ReactNode } from "react";

/** Statehouse's messages also go to terminals and chat, so they quote commands in backticks. A page sets those as code. */
export function withCode(message: ReactNode): ReactNode {
  if (typeof message !== "string" || !message.includes("`")) return message;
  return message.split(/`([^`\n]+)`/).map((part, position) =>
    position % 2 === 1 ? (
      <code key={position} className="rounded bg-fg/6 px-1 font-normal text-[0.9em]">
        {part}
      </code>
    ) : (
      part
    ),
  );
}
