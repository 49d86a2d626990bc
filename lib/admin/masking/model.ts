/** What the masking controls take and give. */
import * as z from "zod";

const app = z.string().min(1).describe("The app's id.");

const place = z.object({
  resource: z
    .string()
    .min(1)
    .max(2000)
    .describe("A resource's address, `output.NAME` or `var.NAME`. Instance keys are dropped."),
  path: z.string().max(2000).describe("Dotted, as in the config file. Empty for a whole output or variable."),
});

export type Place = z.infer<typeof place>;

export const ruleInput = place.extend({
  kind: z.enum(["mask", "not-generated"]).describe("`not-generated` lifts only the mask for looking generated."),
  app,
  everyApp: z.boolean().default(false).describe("For `not-generated`: this path of the resource's type, in every app."),
});

export type RuleInput = z.input<typeof ruleInput>;

export const secretInput = z.object({
  app: app.describe("The id of the app in which it was seen."),
  value: z.string().min(1),
  keepMasking: place.optional().describe("Also adds a `mask` rule for this place in the app."),
  evenIfWidespread: z.boolean().default(false).describe("Without it, a value that many resources hold is a 409."),
});

export type SecretInput = z.input<typeof secretInput>;

export const reachSchema = z.object({
  whyNotFollowed: z.string().nullable().describe("Set if only a rule for its path can mask it."),
  onlyAsWord: z.boolean().describe("It is short, so it is followed only as a word in a script or document."),
});

export type Reach = z.infer<typeof reachSchema>;

export const ruleSchema = place.extend({
  id: z.string(),
  kind: ruleInput.shape.kind,
  app: z
    .object({ id: z.string(), name: z.string(), key: z.string(), source: z.string() })
    .nullable()
    .describe("Null for every app."),
  type: z.string().nullable(),
  createdBy: z.string(),
  createdAt: z.iso.datetime(),
});

export type ShownRule = z.infer<typeof ruleSchema>;

const coverage = z.object({ address: z.string(), types: z.int(), sensitivePaths: z.int(), sets: z.int() });

const providerSchema = coverage.extend({ id: z.string(), uploadedBy: z.string(), uploadedAt: z.iso.datetime() });

export type ShownSchema = z.infer<typeof providerSchema>;

const configRule = z.object({ resource: z.string(), path: z.string(), type: z.string().optional() });

export const overviewSchema = z.object({
  rules: z.array(ruleSchema),
  schemas: z.array(providerSchema),
  declaredSecrets: z.int().describe("How many values admins have marked as secret."),
  config: z.object({
    mask: z.array(configRule),
    exempt: z.array(configRule),
    notGenerated: z.array(configRule),
    schemas: z.array(coverage),
  }),
});

export type Overview = z.infer<typeof overviewSchema>;

export const progressSchema = z.object({
  done: z.boolean(),
  apps: z.int().describe("How many are still to be masked again."),
  stalled: z.int().describe("Those among them that sync failed to read, and will try again."),
});

export type MaskingProgress = z.infer<typeof progressSchema>;

export const uploadSchema = z.object({
  providers: z.array(z.object({ id: z.string(), address: z.string() })),
  apps: z.int().describe("How many are masked again."),
});

export type Upload = z.infer<typeof uploadSchema>;
