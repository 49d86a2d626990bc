/** States and plans shaped like the sample estate's shop-prod: its module repeated, with distinct values and secrets. */
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

const SAMPLE = "fixtures/estate/shop-prod";
const COPY = "@COPY@";
const EDIT = "@EDIT@";

interface Resource {
  module?: string;
  instances: { attributes: Record<string, unknown> }[];
}

interface Entry {
  address: string;
  module_address?: string;
  change: { actions: string[]; before: Record<string, unknown> | null; after: Record<string, unknown> | null };
}

const sample = JSON.parse(readFileSync(`${SAMPLE}/states/05.tfstate`, "utf8"));
const samplePlan = JSON.parse(readFileSync(`${SAMPLE}/plans/pending-1.plan.json`, "utf8"));
const secrets: string[] = JSON.parse(readFileSync("fixtures/secrets.json", "utf8"))[
  "estate/shop-prod/states/05.tfstate"
];

/** JSON with a slot for the copy's tag in each name, id and secret. */
function template(value: unknown): string {
  let text = JSON.stringify(value, null, 2);
  for (const secret of secrets)
    text = text.replaceAll(JSON.stringify(secret).slice(1, -1), (found) => found.slice(0, -6) + COPY);
  return text
    .replaceAll("module.shop", `module.shop_${COPY}`)
    .replaceAll("shop-prod", `shop-${COPY}`)
    .replace(/\b((?:i|sg|eni|vol)-[0-9a-f]{9})[0-9a-f]{8}\b/g, `$1${COPY}`);
}

function tagOf(seed: string, copy: number): string {
  return createHash("sha256").update(`${seed} ${copy}`).digest("hex").slice(0, 8);
}

/** One instance each, indented as Terraform does. */
const resources: string[] = (sample.resources as Resource[])
  .filter((resource) => resource.module)
  .flatMap((resource) => resource.instances.slice(0, 1).map((instance) => ({ ...resource, instances: [instance] })))
  .map((resource) => {
    for (const { attributes } of resource.instances) attributes.description = EDIT;
    return template(resource).replace(/^/gm, "    ");
  });

export const INSTANCES_PER_MODULE = resources.length;

/** The history of one state. Each version changes `changes` instances, in turn. */
export function* stateHistory(
  seed: string,
  size: { instances: number; versions: number; changes: number },
): Generator<Buffer> {
  const tags = Array.from({ length: Math.ceil(size.instances / resources.length) }, (_, copy) => tagOf(seed, copy));
  const render = (index: number, serial: number): string =>
    (resources[index % resources.length] ?? "")
      .replaceAll(COPY, tags[Math.floor(index / resources.length)] ?? "")
      .replace(EDIT, `release ${serial}`);
  const current = Array.from({ length: size.instances }, (_, index) => render(index, 1));
  const outputs = template(sample.outputs).replaceAll(COPY, tags[0] ?? "");
  for (let serial = 1, turn = 0; serial <= size.versions; serial++) {
    for (let change = 0; serial > 1 && change < size.changes; change++) {
      // A large prime spreads the changes over modules and types.
      const index = (turn++ * 7919) % size.instances;
      current[index] = render(index, serial);
    }
    const header = `"version": 4,\n  "terraform_version": "1.15.5",\n  "serial": ${serial},\n  "lineage": "${tagOf(seed, -1)}-0000-0000-0000-000000000000"`;
    yield Buffer.from(
      `{\n  ${header},\n  "outputs": ${outputs},\n  "resources": [\n${current.join(",\n")}\n  ],\n  "check_results": null\n}\n`,
    );
  }
}

/** The sample's real changes, and an edit of each resource that it leaves alone. */
export function largePlan(seed: string, changes: number): Buffer {
  const entries = (samplePlan.resource_changes as Entry[])
    .filter((entry) => entry.module_address)
    .map((entry) => {
      const edited = {
        ...entry.change,
        actions: ["update"],
        after: { ...entry.change.after, description: `release ${COPY}` },
      };
      return JSON.stringify(
        JSON.parse(template(entry.change.actions[0] === "no-op" ? { ...entry, change: edited } : entry)),
      );
    });
  const texts = Array.from({ length: changes }, (_, index) =>
    entries[index % entries.length]?.replaceAll(COPY, tagOf(seed, Math.floor(index / entries.length))),
  );
  return Buffer.from(
    `{"format_version":"1.2","terraform_version":"1.15.5","resource_changes":[${texts.join(",")}],"complete":true,"errored":false}`,
  );
}
