import fc from "fast-check";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import Markdown from "react-markdown";
import remarkGfm from "remark-gfm";
import { expect, test } from "vitest";
import { commentCode, commentText } from "./comment-text";

const PIECES = [
  ..."@dev #1 !2 ~bug %v1 &3 $4 GH-5 abc1234 :tada: /merge www.example.com https://example.com a@example.com".split(
    " ",
  ),
  ..."` `` ``` | \\ * _ ~~ [a](b) <b> <!-- &amp; 1. - > # === word".split(" "),
  ...[" ", "    ", "\t", "\n", "\r", "\u2028"],
];

test("an ordinary sentence stays as it is", () => {
  const sentence = "Replaces prod/data (3 tables), and it's read-only.";
  expect(commentText(sentence)).toBe(sentence);
});

test.each([commentText, commentCode])("%o leaves nothing that a forge acts on, in a paragraph or a table", (inert) => {
  const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 10 }).map((pieces) => inert(pieces.join("")));
  fc.assert(
    fc.property(texts, (text) => {
      expect(text).not.toMatch(/^\/|[\r\n]/);
      const markdown = `${text}\n\n| ${text} |\n|---|`;
      const html = renderToStaticMarkup(createElement(Markdown, { remarkPlugins: [remarkGfm] }, markdown));
      expect(html).toContain("<table>");
      const outsideCode = html.replace(/<code>.*?<\/code>|<\/?(p|table|thead|tr|th)>/g, " ");
      expect(outsideCode).not.toMatch(/[<>@#!~%&$`*]|GH-5|abc1234|:tada|example/);
    }),
    { seed: 15, numRuns: 300 },
  );
});
