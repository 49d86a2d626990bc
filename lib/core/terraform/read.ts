/** Recognises a file and reads it, or says what it is instead. */

import { decodeBytes, fileText } from "./bytes";
import { explainDamage } from "./damage";
import { isEnvelope, isPlanEnvelope, openEnvelope } from "./encryption";
import { parseExactJson } from "./exact-json";
import { listOr, malformed, mapOr } from "./fields";
import type { Passphrase } from "./passphrase";
import { objectName, type RawPlan, type RawState } from "./raw";
import { type ResourceCache, readStateInPieces } from "./read-pieces";
import { readPlanDocument } from "./read-plan";
import { readStateV3, readStateV4, repeatedAddress } from "./read-state";
import { readShownState } from "./read-values";
import { badFile, isUnreadable, UnreadableError } from "./unreadable";
import { isMap, type UnmaskedMap } from "./value";

export { decodeBytes } from "./bytes";
export type { RawPlan, RawState } from "./raw";
export type { ResourceCache } from "./read-pieces";

export interface ReadOptions {
  passphrase?: Passphrase | undefined;
  /** Give the same one, at first `new Map()`, when reading versions of one state: what they share is read once. */
  cache?: ResourceCache | undefined;
}

type Kind = "state" | "plan";

const MAKE_PLAN = "Run `terraform plan -out=tfplan`, then `terraform show -json tfplan > plan.json`.";
const MAKE_STATE = "Run `terraform state pull > state.json`.";
const MAKE_EITHER = "Make one with `terraform show -json PLANFILE` or `terraform state pull`.";
const PLAN_FIELDS = [
  "planned_values",
  "resource_changes",
  "output_changes",
  "resource_drift",
  "prior_state",
  "errored",
];
const TEXT_PLAN =
  /(?:Terraform|OpenTofu) (?:will perform|used the selected|planned the following)|Plan:\S{0,8} \S{0,8}\d+ to |No changes\.|Changes to Outputs:|: Refreshing state\.\.\.| # \S+ (?:will|must) be /;

function refuseOtherText(text: string): void {
  if (text === "")
    throw new UnreadableError("empty", `The file is empty: it holds no state or plan yet. ${MAKE_EITHER}`);
  if (text.startsWith("PK\x03\x04")) {
    const advice = "Run `terraform show -json PLANFILE > plan.json` and use that.";
    throw new UnreadableError("binary-plan", `This is a binary plan file or another zip archive. ${advice}`);
  }
  if (text.slice(0, 2).includes("\0")) {
    const what = "The file is UTF-16 with no byte order mark, or is not text.";
    throw new UnreadableError("not-json", `${what} Save the state or plan as UTF-8.`);
  }
  const start = text.slice(0, 65_536);
  if (/^\{\s*"@(?:level|message)"\s*:/m.test(start)) {
    throw new UnreadableError("event-stream", `This is the event stream of \`plan -json\`, not a plan. ${MAKE_PLAN}`);
  }
  if (/^(?:\{|\[\s*(?:[[\]{"\d]|$))/.test(start)) return;
  if (TEXT_PLAN.test(start) || TEXT_PLAN.test(text.slice(-65_536))) {
    throw new UnreadableError("text-plan", `This is a plan as text, not as JSON. ${MAKE_PLAN}`);
  }
  if (/"(?:format|terraform)_version"\s*:/.test(start)) {
    const what = "The file has other text in front of its JSON, or has lost its start.";
    throw badFile("not-json", what);
  }
  throw badFile("not-json", "The file is not JSON, so it is not a state or a plan.");
}

function parseDocument(bytes: Uint8Array, text: string = decodeBytes(bytes)): UnmaskedMap {
  refuseOtherText(text);
  try {
    return mapOr(parseExactJson(text));
  } catch (error) {
    // One lost quote turns strings into structure, so the quick scan cannot tell damage from an early end.
    const unparsed = isUnreadable(error) && (error.code === "not-json" || error.code === "truncated");
    throw unparsed ? explainDamage(text.trimEnd(), fileText(bytes)) : error;
  }
}

function unsupported(what: string, advice: string): UnreadableError {
  return new UnreadableError("unsupported-version", `This is ${what}, which Statehouse cannot read. ${advice}`);
}

function isBackendPointer(document: UnmaskedMap): boolean {
  const holdsResources = listOr(document.modules).some((module) => Object.keys(mapOr(mapOr(module).resources)).length);
  return (isMap(document.backend) || isMap(document.state_store)) && !holdsResources && !document.resources;
}

function interpret(document: UnmaskedMap): RawState | RawPlan {
  const has = (name: string): boolean => document[name] !== undefined;
  const { version, format_version: format } = document;
  if (typeof format === "string" || has("resource_changes") || has("planned_values")) {
    if (Number.parseInt(typeof format === "string" ? format : "", 10) >= 2) {
      throw unsupported("JSON of format 2 or later", "Upgrade Statehouse.");
    }
    if (PLAN_FIELDS.some(has) || has("configuration")) return readPlanDocument(document);
    const bare = Object.keys(document).every((key) => key === "format_version" || key === "terraform_version");
    if (has("values") || bare) return readShownState(document);
  } else if (typeof version === "number") {
    if (isBackendPointer(document)) {
      const what = "This is the backend pointer from the .terraform folder, not a state.";
      throw new UnreadableError("backend-pointer", `${what} ${MAKE_STATE}`);
    }
    const stamped = has("terraform_version") || has("lineage") || has("serial");
    if (version === 4 && has("modules") && stamped) throw malformed("it has the layout of format 3 but says format 4");
    if (version === 4 && (stamped || has("resources") || has("outputs"))) return readStateV4(document);
    if (version === 3 && has("modules")) return readStateV3(document);
    if (version < 3 && stamped && has("modules")) {
      throw unsupported("a state from before Terraform 0.7", "Refresh it with a later release first.");
    }
    if (version > 4 && stamped) throw unsupported("a state of a format later than 4", "Upgrade Statehouse.");
  }
  throw badFile("not-terraform", "The file is JSON, but not a Terraform state or plan.");
}

function withoutRepeats(state: RawState): RawState {
  const names = new Set(state.instances.map(objectName));
  if (names.size < state.instances.length) throw repeatedAddress();
  return state;
}

function readText(bytes: Uint8Array, text: string, options: ReadOptions): RawState | RawPlan {
  const state = options.cache && readStateInPieces(text, options.cache);
  if (state) return withoutRepeats(state);
  let document = parseDocument(bytes, text);
  const encrypted = isEnvelope(document);
  if (encrypted && isPlanEnvelope(document)) {
    const advice = "Run `tofu show -json PLANFILE > plan.json` and use that.";
    throw new UnreadableError("binary-plan", `This is an encrypted OpenTofu plan file. ${advice}`);
  }
  if (encrypted) document = parseDocument(openEnvelope(document, options.passphrase).plaintext);
  const read = interpret(document);
  return read.kind === "plan" ? read : withoutRepeats({ ...read, encrypted });
}

/** Both kinds of file begin with their format's version. */
function apparentKind(text: string): Kind | undefined {
  if (/^\{\s*"(?:version|serial|lineage)"/.test(text)) return "state";
  return /^\{\s*"format_version"/.test(text) ? "plan" : undefined;
}

/** Throws `UnreadableError`, and nothing else, for a file it cannot read. `wanted` only shapes that error's advice. */
export function readDocument(bytes: Uint8Array, options: ReadOptions = {}, wanted?: Kind): RawState | RawPlan {
  const text = decodeBytes(bytes);
  try {
    return readText(bytes, text, options);
  } catch (error) {
    throw isUnreadable(error) && error.fault ? badFile(error.code, error.fault, wanted ?? apparentKind(text)) : error;
  }
}

export function readState(bytes: Uint8Array, options: ReadOptions = {}): RawState {
  const document = readDocument(bytes, options, "state");
  if (document.kind === "state") return document;
  throw new UnreadableError("wrong-kind", `This is a plan, but a state is needed. ${MAKE_STATE}`);
}

export function readPlan(bytes: Uint8Array, options: ReadOptions = {}): RawPlan {
  const wrongKind = new UnreadableError("wrong-kind", `This is a state, but a plan is needed. ${MAKE_PLAN}`);
  try {
    const document = readDocument(bytes, options, "plan");
    if (document.kind === "plan") return document;
  } catch (error) {
    if (!(error instanceof UnreadableError && error.code === "encrypted")) throw error;
  }
  throw wrongKind;
}
