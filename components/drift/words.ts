import { plural } from "@/lib/core/text/words";
import type { AttributeJson } from "@/lib/review/drift/json";

export function intervalInWords(hours: number): string {
  const [count, unit] =
    hours % 168 === 0 ? [hours / 168, "week"] : hours % 24 === 0 ? [hours / 24, "day"] : [hours, "hour"];
  return `every ${count === 1 ? unit : plural(count, unit)}`;
}

export function attributeName({ label }: Pick<AttributeJson, "label">): string {
  return label || "its deletion";
}
