import { expect, test } from "vitest";
import { chooseRows } from "./rows";

const items = Array.from({ length: 5000 }, (_, at) => `item ${at}`);
const attributes = { body: "text ".repeat(100_000), items };
const setBy = [0, ...items.map((_, at) => (at === 4000 ? 0 : 1))];

test("the screen gets the first rows of each version, counts the rest, and cuts long values", () => {
  const rows = chooseRows(attributes, setBy, { filter: "" });
  expect(JSON.stringify(rows).length).toBeLessThan(60_000);
  expect(rows.filter((row) => row.setBy === 0)).toMatchObject([{ clipped: true }, { label: "items[4000]" }]);
  expect(rows.reduce((sum, { more = 0 }) => sum + 1 + more, 0)).toBe(5001);
});

test("the filter reaches what is left out, and the API's pages are never cut", () => {
  expect(chooseRows(attributes, setBy, { filter: "ITEMS[4999" })).toMatchObject([{ value: "item 4999", setBy: 1 }]);
  expect(chooseRows(attributes, setBy, { from: 0, to: 1 })[0].value).toBe(attributes.body);
  expect(chooseRows(attributes, setBy, { from: 4001, to: 4002 })).toMatchObject([{ value: "item 4000", setBy: 0 }]);
});
