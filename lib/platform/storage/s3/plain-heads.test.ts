import { expect, test } from "vitest";
import { takeHeads } from "./plain-heads";

const item = (key: string, time = "2026-01-02T03:04:05.678Z") =>
  `<Contents><Key>${key}</Key><LastModified>${time}</LastModified><ETag>&#34;e1&quot;</ETag><Size>0</Size><Owner><ID>1</ID></Owner></Contents>`;
const page = (...items: string[]) =>
  `<ListBucketResult><IsTruncated>true</IsTruncated>${items.join("")}</ListBucketResult>`;

test("a plain page gives its objects, and leaves the rest to the SDK", () => {
  const facts = { etag: "e1", size: 0, storedAt: new Date("2026-01-02T03:04:05.678Z") };
  expect(takeHeads(page(item("a é/&lt;Key&gt;&amp;lt;"), item("007")))).toEqual({
    heads: ["a é/<Key>&lt;", "007"].map((key) => ({ key, ...facts })),
    rest: page(),
  });
});

test.each([
  item("<![CDATA[a]]>"),
  item("a&#x9;b"),
  item("a\nb"),
  item("a "),
  item("a", "yesterday"),
  item("a").replace("<Contents>", '<Contents xmlns="x">'),
  item("a").replace("</Contents>", ""),
  item("a").replace("<Size>0</Size>", ""),
])("no object is guessed at or dropped: %s", (odd) => expect(takeHeads(page(odd, item("b")))).toBeUndefined());
