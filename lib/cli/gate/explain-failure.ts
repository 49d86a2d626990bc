/** Why an apply failed, fit to be sent. It is masked here, where the plan, the state and the job's own secrets are. */
import { randomBytes } from "node:crypto";
import { readdir, readFile, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { mapTexts, printable, withoutMiddle } from "@/lib/core/applies/bound-errors";
import { type ApplyError, MOST_ERRORS } from "@/lib/core/applies/model";
import { createHasher } from "@/lib/core/secrets/hasher";
import { NO_KNOWLEDGE } from "@/lib/core/secrets/model";
import { maskToolMessages } from "@/lib/core/secrets/tool-messages";
import { decodeBytes } from "@/lib/core/terraform/bytes";
import { readPassphrase } from "@/lib/core/terraform/passphrase";
import { type RawState, readPlan, readState } from "@/lib/core/terraform/read";
import type { Runner } from "./tool";
import { type PlacedPlan, pullState } from "./workplace";

/** Far more than is kept, so that what lies beside this cut is dropped by the next. */
const LONGEST_MASKED = 60_000;
const LOADED_BY_ITSELF = /^terraform\.tfvars(\.json)?$|\.auto\.tfvars(\.json)?$/;

export interface Failure {
  runner: Runner;
  plan: PlacedPlan;
  /** The plan's `show -json`. */
  rendered: Uint8Array;
  options: string[];
  credential: string | undefined;
  startedAt: number;
}

/** Where the backend refused the state, the tool leaves it in a file. */
async function stateLeftBy({ runner, plan, credential, startedAt }: Failure): Promise<RawState[]> {
  const errored = join(plan.directory, "errored.tfstate");
  const unsaved = ((await stat(errored).catch(() => undefined))?.mtimeMs ?? 0) >= startedAt;
  try {
    const bytes = await (unsaved ? readFile(errored) : pullState(runner, plan, credential));
    const state = readState(bytes, { passphrase: readPassphrase(process.env) });
    // The directory may have been initialised for another backend since the plan was made.
    return plan.lineage && state.lineage !== plan.lineage ? [] : [state];
  } catch {
    return [];
  }
}

async function inputsOf({ plan: { directory }, options }: Failure): Promise<string[]> {
  const valuesOf = (pattern: RegExp): string[] => options.flatMap((option) => pattern.exec(option)?.[1] ?? []);
  const fromEnvironment = Object.entries(process.env).flatMap(([name, value = ""]) =>
    name.startsWith("TF_VAR_") ? value : [],
  );
  const given = [...fromEnvironment, ...valuesOf(/^-var=[^=]*=(.*)$/s)];
  const own = (await readdir(directory)).filter((name) => LOADED_BY_ITSELF.test(name));
  const files = await Promise.all(
    [...own, ...valuesOf(/^-var-file=(.*)$/s)].map((name) =>
      readFile(resolve(directory, name)).then(decodeBytes, () => ""),
    ),
  );
  return [...given, ...files];
}

export async function maskedErrors(found: ApplyError[], failure: Failure): Promise<ApplyError[]> {
  const errors = found
    .slice(0, MOST_ERRORS)
    .map((error) => mapTexts(error, (text) => withoutMiddle(printable(text), LONGEST_MASKED)));
  const masked = maskToolMessages(
    {
      messages: errors.flatMap(({ summary, detail }) => [summary, detail ?? []].flat()),
      names: errors.flatMap(({ address, file }) => [address ?? [], file ?? []].flat()),
    },
    {
      plan: readPlan(failure.rendered),
      states: await stateLeftBy(failure),
      environment: { ...process.env, STATEHOUSE_APPLY_PASSWORD: failure.credential },
      inputs: await inputsOf(failure),
      sources: failure.plan.files.map(({ bytes }) => new TextDecoder().decode(bytes)),
    },
    { hasher: createHasher(randomBytes(32)), rules: { mask: [], exempt: [] }, knowledge: NO_KNOWLEDGE },
  );
  return errors.map((error) => mapTexts(error, (text, longest) => withoutMiddle(masked.get(text) ?? "", longest)));
}
