import { expect, test } from "vitest";
import { contextWith, masked } from "@/lib/core/secrets/testing";
import { blameTasks } from "./tasks";

/** Versions are oldest first, and so are the pairs' numbers in the result. */
function blame(type, attribute, pairs) {
  const body = (items) => items && JSON.stringify(masked([{ type, attributes: { [attribute]: items } }])[0]);
  const bodies = pairs.toReversed().map(([before, after]) => ({ before: body(before), after: body(after) }));
  const traced = pairs.at(-1)[1].map((_, index) => ({ index, path: [attribute, index] }));
  const { blamed } = blameTasks.blameChanges.work({ pairs: bodies, traced }, contextWith());
  return blamed.sort(([a], [b]) => a - b).map(([, pair]) => pairs.length - 1 - pair);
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
