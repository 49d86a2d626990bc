import { clsx } from "clsx";
import type { ReactNode } from "react";
import { toneClasses } from "./badge";

const tones = [toneClasses.accent, toneClasses.add, toneClasses.change, toneClasses.replace, toneClasses.move];

/** Decorative: write the name beside it. */
export function Avatar({ name, className }: { name: string; className?: string }): ReactNode {
  const words = name.replace(/@.*/, "").match(/[\p{L}\p{N}]+/gu) ?? ["?"];
  const initials = words.slice(0, 2).map((word) => [...word][0]);
  const hash = [...name].reduce((sum, character) => sum + (character.codePointAt(0) ?? 0), 0);
  return (
    <span
      aria-hidden
      title={name}
      className={clsx(
        "inset-ring inset-ring-current/15 inline-grid size-6 shrink-0 select-none place-items-center rounded-full font-sans font-semibold text-[10px] uppercase",
        tones[hash % tones.length],
        className,
      )}
    >
      {initials.join("")}
    </span>
  );
}
