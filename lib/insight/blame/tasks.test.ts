import { expect, test } from "vitest";
import { contextWith, masked } from "@/lib/core/secrets/testing";
import { blameTasks } from "./tasks";

/** Versions are oldest first, and so are the pairs' numbers in the result. */
function blame(type, attribute, pairs) {
  const body = (items) => items && JSON.stringify(masked([{ type, attributes: { [attribute]: items } }])[0]);
  const bodies = pairs.toReversed().map(([before, after]) => ({ before: body(before), after: body(after) }));
  const { progress } = blameTasks.blameChanges.work({ pairs: bodies, passed: 0 }, contextWith());
  const wanted = { filter: attribute };
  const rows = blameTasks.listBlamed.work({ body: bodies[0].after, progress, wanted });
  return rows.map(({ setBy }) => pairs.length - 1 - setBy);
}

test("a set's members keep their versions across a reorder, which has no step of its own", () => {
  const pairs = [
    [undefined, ["a"]],
    [["a"], ["a", "b"]],
    [
      ["b", "a"],
      ["b", "a", "c"],
    ],
  ];
  expect(blame("aws_lb", "subnets", pairs)).toEqual([1, 0, 2]);
});

test("an item that passes others in a true list is set by that version", () => {
  const pairs = [
    [undefined, ["a", "b", "c"]],
    [
      ["a", "b", "c"],
      ["c", "a", "b"],
    ],
  ];
  expect(blame("aws_vpc_dhcp_options", "domain_name_servers", pairs)).toEqual([1, 0, 0]);
  expect(blame("other_options", "domain_name_servers", pairs)).toEqual([0, 0, 0]);
});
