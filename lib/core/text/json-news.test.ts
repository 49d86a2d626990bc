import { expect, test } from "vitest";
import { newsIn, partsIn, withNews } from "./json-news";

const note = (id: number, text = "as before") => ({ id, body: `${"words ".repeat(40)}${text}`, by: undefined });
const notes = Array.from({ length: 50 }, (_, id) => note(id));

test.each([
  ["nothing", { notes }],
  ["an addition", { notes: [...notes, note(50, "new")] }],
  ["one letter", { notes: notes.with(7, note(7, "as beforf")) }],
  ["a removal and another order", { notes: notes.slice(1).toReversed() }],
  ["text that looks like a reference", { notes, more: { $same: "1" }, text: '{"$same":1}' }],
])("news of %s gives the new value, without what was held", (_, after) => {
  const parts = partsIn({ notes });
  const news = newsIn(after, [...parts.keys()]);
  expect(withNews(parts, news)).toEqual(after);
  expect(news).not.toContain("as before");
});
