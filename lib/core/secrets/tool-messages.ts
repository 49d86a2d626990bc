/** Masks what a failed apply printed. Providers and provisioners quote whatever they were given, in any form. */
import { openRaw, type RawInstance, type RawPlan, type RawState } from "@/lib/core/terraform/raw";
import {
  entriesOf,
  HIDDEN_TEXT,
  holdsUnknown,
  isBigNumber,
  isList,
  isMap,
  type SecretReason,
  type Unmasked,
} from "@/lib/core/terraform/value";
import { factKinds } from "./facts";
import { fragmentFinder } from "./fragments";
import { type Guide, locateMarks } from "./guides";
import { Learner } from "./learner";
import type { Masker } from "./masker";
import { Masking } from "./masking";
import type { MaskingContext } from "./model";
import type { Naming } from "./names";
import { findGeneratedParts, findSecretParts } from "./parts";
import { hasPublicForm } from "./public";
import { looksLikePassword, looksRandom } from "./randomness";
import { mergeSpans, type Span } from "./spans";
import type { Subjects } from "./subjects";
import { isPlaceholder, isUuid, looksLikeName } from "./values";
import type { Subject } from "./walker";

export interface ApplySecrets {
  plan: RawPlan;
  /** As the apply left them. Only they hold what it generated. */
  states: RawState[];
  /** Judged by their names. */
  environment: Record<string, string | undefined>;
  /** What may have been given to ephemeral variables, as values or whole files of them. */
  inputs: string[];
  /** The text of the configuration. No plan holds its locals, nor a state its ephemeral values. */
  sources: string[];
}

const EPHEMERAL = /^\s*ephemeral\s*(?:"|=\s*true)|"ephemeral"\s*:|[{,]\s*ephemeral\s*=/m;
const STRING = /"((?:[^"\\\n]|\\.)*)"/g;
const HEREDOC = /<<-?(\w+)\r?\n(.*?\n)\s*\1\b/gs;
const MARKING = /\bsensitive\(((?:"(?:[^"\\\n]|\\.)*"|[^()"])*)/g;

function stringsIn(code: string): string[] {
  const quoted = Array.from(code.matchAll(STRING), ([, inner = ""]) => inner.replace(/\\(["\\])/g, "$1"));
  const strings = [...quoted, ...Array.from(code.matchAll(HEREDOC), ([, , body = ""]) => body)];
  return strings.flatMap((text) => text.split(/\$\{[^{}]*\}/));
}

/** Those that `sensitive()` is given, and those that a name or a shape gives away. */
function secretLiteralsIn(source: string): string[] {
  const marked = [...source.matchAll(MARKING)].flatMap(([, given = ""]) => stringsIn(given));
  const inQuotes = findSecretParts(source).filter(({ start, end }) => source[start - 1] === '"' && source[end] === '"');
  return [...marked, ...inQuotes.flatMap(({ start, end }) => stringsIn(source.slice(start - 1, end + 1)))];
}

function usesEphemeral({ sources }: ApplySecrets): boolean {
  return sources.some((source) => EPHEMERAL.test(source));
}

function leavesIn(node: Unmasked): string[] {
  if (typeof node === "string" || typeof node === "number") return [String(node)];
  if (isBigNumber(node)) return [node.digits];
  if (isList(node)) return node.flatMap(leavesIn);
  return isMap(node) ? entriesOf(node).flatMap(([, child]) => leavesIn(child)) : [];
}

/** Also keeps the masked values that are too short or plain to be followed through files. */
class Collector extends Learner {
  readonly hidden = new Set<string>();
  /** Some masked value is known only after apply. */
  awaitsSecret = false;

  protected override hide(node: Unmasked, reason: SecretReason, naming: Naming, guides?: readonly Guide[]): Unmasked {
    // Another app's outputs are mostly ids and addresses. The learner keeps those that could be secrets.
    if (reason === "remote") return super.hide(node, reason, naming, guides);
    for (const leaf of leavesIn(node)) if (!isPlaceholder(leaf)) this.hidden.add(leaf);
    this.awaitsSecret ||= holdsUnknown(node);
    return super.hide(node, reason, naming, guides);
  }

  protected override passesOver(node: Unmasked): boolean {
    return node === null || typeof node === "boolean";
  }
}

function* subjectsOf(secrets: ApplySecrets, subjects: Subjects): Generator<Subject> {
  const { plan, states, environment, inputs, sources } = secrets;
  for (const change of [...plan.changes, ...plan.drift, ...plan.deferred.map((one) => one.change)]) {
    for (const side of [change.before, change.after].map(openRaw))
      yield subjects.attributes(
        change,
        side,
        locateMarks(side, [...change.marksBefore, ...change.marksAfter], "expected"),
      );
  }
  const instances: RawInstance[] = [...plan.copies, ...states.flatMap((state) => state.instances)];
  for (const instance of instances) {
    const value = openRaw(instance.attributes);
    yield subjects.attributes(instance, value, locateMarks(value, instance.marks, "expected"));
  }
  for (const { address, type, config, marks } of plan.invocations)
    yield subjects.attributes({ address, type, name: "" }, openRaw(config), marks);
  const named = [
    ...plan.outputs.flatMap((output) => [output.before, output.after].map((value) => ({ ...output, value }))),
    ...plan.variables,
    ...plan.unshown,
    ...states.flatMap(({ outputs, unshown }) => [...outputs, ...unshown]),
  ];
  for (const { name, value, sensitive } of named) yield subjects.loose(openRaw(value), name, sensitive);
  // The shell's name for its folder is also a name for passwords.
  for (const [name, value] of Object.entries(environment))
    if (value && !/^(?:OLD)?PWD$/.test(name)) yield subjects.loose(value, name);
  const planned = JSON.stringify(plan.variables.map(({ value }) => openRaw(value)));
  const given = usesEphemeral(secrets) ? inputs.flatMap((input) => [input, ...stringsIn(input)]) : [];
  const unplanned = given.filter((input) => !planned.includes(JSON.stringify(input)));
  for (const text of [...unplanned, ...sources.flatMap(secretLiteralsIn)]) yield subjects.loose(text, "", true);
}

const RUNS = /[^\s"'`]+/g;
const AROUND_A_WORD = /^([([{<]*(?:[A-Za-z_-]{2,40}[=:](?=.))?)(.*?)[)\]}>.,:;]*$/;
const ID_BEFORE = /(?:\b|[a-z_])(?:id|Id|ID)["']?[:=]? ?["']?$/;
const QUOTED = /(?<=(?<!\w)")[^"\n]+(?=")|(?<=(?<!\w)')[^'\s]+(?=')/g;
const PLAIN = /^(?:[A-Z]?[a-z]+|[A-Z]{1,5}|(?:[A-Z]{0,4}[A-Z][a-z]{2,})+[A-Z]{0,4}|[\d.:/-]{1,5}|.{1,3})$/;

function wordsThat(text: string, areSecret: (word: string) => boolean): Span[] {
  return [...text.matchAll(RUNS)].flatMap(({ 0: run, index }): Span[] => {
    const [, lead = "", word = ""] = AROUND_A_WORD.exec(run.slice(0, 4096)) ?? [];
    const start = index + lead.length;
    if (hasPublicForm(run) || hasPublicForm(word) || ID_BEFORE.test(text.slice(Math.max(0, start - 12), start)))
      return [];
    // The signs around a password may be its own.
    return areSecret(word)
      ? [{ start: /[=:]$/.test(lead) ? start : index, end: index + run.length, reason: "generated" }]
      : [];
  });
}

/** Values are judged where they start and end. In a sentence, one with signs in it has to be found first. */
function guessedSpans(text: string): Span[] {
  const withSigns = (word: string): boolean =>
    /[!#$%^&*?~]/.test(word) && (looksRandom(word) || looksLikePassword(word));
  return [...findGeneratedParts(text), ...wordsThat(text, withSigns)];
}

/** For when a secret may be in the text that nothing here knows: whatever is quoted, or is not a word or a name. */
function unfamiliarSpans(text: string): Span[] {
  const quoted = [...text.matchAll(QUOTED)].map(
    ({ 0: found, index }): Span => ({ start: index, end: index + found.length, reason: "generated" }),
  );
  return [...quoted, ...wordsThat(text, (word) => !PLAIN.test(word) && !looksLikeName(word) && !isUuid(word))];
}

function withoutSpans(text: string, spans: Span[]): string {
  let [shown, done] = ["", 0];
  for (const { start, end } of mergeSpans(text, spans)) {
    shown += text.slice(done, start) + (start === done && done > 0 ? "" : HIDDEN_TEXT);
    done = end;
  }
  return shown + text.slice(done);
}

/** Without what the masker knows, and what looks generated. */
export function withoutGuesses(text: string, masker: Masker): string {
  const known = masker.typed(text);
  return withoutSpans(known, guessedSpans(known));
}

/** Gives the masked form of each of `messages`. `names` are addresses and files, at which nothing is guessed. */
export function maskToolMessages(
  { messages, names }: { messages: string[]; names: string[] },
  secrets: ApplySecrets,
  context: MaskingContext,
): Map<string, string> {
  const masking = new Masking(context);
  const collector = new Collector();
  for (const subject of subjectsOf(secrets, masking.subjects)) collector.walk(subject);
  const { found, hidden } = collector;
  for (const kind of Object.keys(factKinds) as (keyof typeof factKinds)[]) masking.learner.found[kind] = found[kind];
  const { masker } = masking;
  const guessed = [...found.generated].filter((text) => !found.id.has(text));
  const findFragments = fragmentFinder([...messages, ...names], {
    secrets: [...found.secret, ...guessed],
    values: [...hidden, ...found.word, ...found.remote].filter((text) => !found.secret.has(text)),
  });
  const blind = usesEphemeral(secrets) || (collector.awaitsSecret && secrets.states.length === 0);
  // Every rule reads the text as it was printed, so that no mask hides from another what it looks for.
  const mask = (text: string): string => {
    const guesses = guessedSpans(text);
    const spans = [
      ...findFragments(text),
      ...findSecretParts(text),
      ...guesses,
      ...(blind ? unfamiliarSpans(text) : []),
    ];
    return masker.typed(withoutSpans(text, spans));
  };
  return new Map([
    ...names.map((name) => [name, masker.typed(withoutSpans(name, findFragments(name)))] as const),
    ...messages.map((message) => [message, mask(message)] as const),
  ]);
}
