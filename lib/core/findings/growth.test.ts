import { expect, test } from "vitest";
import { diffPlan } from "@/lib/core/diff/plans";
import { entry, planWith } from "@/lib/core/diff/testing";
import { catalogueOf } from "@/lib/core/diff-view/items";
import { arrange } from "@/lib/core/diff-view/rows";
import { assessPlan } from "./findings";
import { assessed } from "./testing";
import { undoneDrift } from "./undone-drift";

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const group = (count, shift) => ({
  ingress: many(count, (index) => ({
    description: `rule ${index}`,
    from_port: 1000 + 4 * index + shift,
    to_port: 1000 + 4 * index + shift,
    protocol: "tcp",
    cidr_blocks: ["0.0.0.0/0"],
  })),
});

/** How often `work` looks at the `path` of these, for ten times as many. */
function growth(work) {
  const looks = (count) => {
    let total = 0;
    work(count, (holders) => {
      for (const holder of holders) {
        const { path } = holder;
        Object.defineProperty(holder, "path", { get: () => ++total && path });
      }
    });
    return total;
  };
  return looks(200) / looks(20);
}

test("drift that a plan undoes is found without holding each row against each other", () => {
  const ratio = growth((count, watch) => {
    const change = (from, to) => entry("aws_security_group.a", group(count, from), group(count, to));
    const { changes, drift } = diffPlan(planWith([change(2, 0)], { resource_drift: [change(0, 2)] }));
    watch(drift[0].attributes);
    expect(undoneDrift(changes[0], drift[0])[0].message).toContain(`${2 * count - 3} more`);
  });
  expect(ratio).toBeLessThanOrEqual(12);
});

test("rows are ordered without holding each against each finding", () => {
  const ratio = growth((count, watch) => {
    const diff = assessed("aws_security_group", group(count, 0), group(count, 2));
    expect(diff.findings).toHaveLength(count);
    watch(diff.findings);
    arrange(catalogueOf(diff).items.changes.get("aws_security_group.a"));
  });
  expect(ratio).toBeLessThanOrEqual(12);
});

test("a rule with many sources and many ports names only those that are newly open", () => {
  const rule = (sources, ports) => ({ source_ranges: sources, allow: [{ protocol: "tcp", ports }] });
  const wide = many(3000, (index) => `0.0.${index >> 8}.${index & 255}/1`);
  const ports = many(3000, (index) => String(2 * index + 1000));
  const plan = planWith([entry("google_compute_firewall.a", rule(wide, ports), rule([...wide, "::/0"], ports))]);
  expect(assessPlan(plan).findings).toMatchObject([
    { rule: "open-ingress", message: expect.stringMatching(/^Opens ports 1000, .* \(::\/0\)\.$/) },
  ]);
});
