/** How a refused write stands to the current state, and the ways on from there. Pure. */
import * as z from "zod";

export const ways = ["add", "replace"] as const;
export type Way = (typeof ways)[number];

const resources = z.object({ count: z.int(), addresses: z.array(z.string()).describe("The first hundred.") });

const sidesSchema = z.object({
  identical: z.boolean().describe("No resource or output differs."),
  sameLineage: z.boolean().describe("Also true where the current state holds nothing."),
  onlyCurrent: resources,
  onlyRefused: resources,
  contested: resources.describe("Each side has another object at these addresses."),
  changed: z.int().describe("Resources and outputs that differ otherwise."),
  whyNotAdd: z.string().nullable(),
});

export type Sides = z.infer<typeof sidesSchema>;

export const outlookSchema = z.object({
  head: z
    .object({
      stamp: z.string().describe("Send it as `expectedHead`."),
      serial: z.number().nullable(),
      storedAt: z.iso.datetime(),
    })
    .nullable()
    .describe("The current state. Null if there is none."),
  verdict: z.enum(["damaged", "unreadable", "identical", "other-lineage", "ahead", "diverged"]),
  problem: z.string().nullable().describe("Why the two cannot be compared."),
  sides: sidesSchema.nullable(),
  ways: z.array(z.enum(ways)).describe("Those that are open, the safest first."),
});

export type Outlook = z.infer<typeof outlookSchema>;

export const recoveryRequest = z.strictObject({
  way: z.enum(ways).describe("`add` puts in the resources that only it holds. `replace` stores the whole of it."),
  expectedHead: z.string().nullable().describe("`head.stamp`, or null if there was no state."),
  reason: z.string("say why").trim().min(1, "say why").max(1000),
  forget: z.boolean().default(false).describe("Needed if `replace` drops objects that the current state holds."),
});

/** How many of the current state's objects Terraform would no longer know of after `replace`. */
export function forgottenBy({ onlyCurrent, contested }: Sides): number {
  return onlyCurrent.count + contested.count;
}

interface Circumstances {
  damaged: boolean;
  sides: Sides | null;
  /** Its serial is higher than the current state's, which is older than the refusal. Or there is no current state. */
  ahead: boolean;
}

export function waysOn({ damaged, sides, ahead }: Circumstances): Pick<Outlook, "verdict" | "ways"> {
  if (damaged) return { verdict: "damaged", ways: [] };
  if (!sides) return { verdict: "unreadable", ways: [] };
  if (sides.identical) return { verdict: "identical", ways: [] };
  if (!sides.sameLineage) return { verdict: "other-lineage", ways: [] };
  const add: Way[] = sides.onlyRefused.count > 0 && sides.whyNotAdd === null ? ["add"] : [];
  if (ahead && forgottenBy(sides) === 0) return { verdict: "ahead", ways: ["replace"] };
  // A higher serial does not prove that it was made from the current state, so what it lacks may be another run's work.
  return { verdict: "diverged", ways: [...add, "replace"] };
}
