/** What states, plans and stored data share: learn from everything first, then mask. */

import type { Check, Identity } from "@/lib/core/terraform/model";
import { openRaw, type RawCheck, type RawOutput } from "@/lib/core/terraform/raw";
import { edgesOf } from "./edges";
import { FactTable, type FactView } from "./fact-table";
import { type FactKind, factOf, plainHashesOf } from "./facts";
import { Learner } from "./learner";
import { Masker } from "./masker";
import type { Hasher, Knowledge, Lessons, MaskingContext, NewFact } from "./model";
import { Remnants } from "./remnants";
import { SecretIndex } from "./secret-index";
import { Grams, gramsOf } from "./sketch";
import { Subjects } from "./subjects";
import type { Subject } from "./walker";

export class Masking {
  readonly hasher: Hasher;
  readonly rules: MaskingContext["rules"];
  readonly subjects: Subjects;
  readonly learner: Learner;
  private readonly index: SecretIndex;
  private readonly knowledge: Knowledge;
  private readonly news: { kind: FactKind; text: string; digest: string }[] = [];
  private started: Masker | undefined;

  constructor(context: MaskingContext) {
    const { hasher, knowledge } = context;
    const index = new SecretIndex(hasher, knowledge);
    this.hasher = hasher;
    this.rules = context.rules;
    this.index = index;
    this.knowledge = knowledge;
    this.subjects = new Subjects(context);
    this.learner = new Learner(
      index.holdsAny("inherited") ? (text) => index.has("inherited", hasher.text(text)) : undefined,
    );
  }

  /** The first use ends the learning. */
  get masker(): Masker {
    this.started ??= this.endLearning();
    return this.started;
  }

  private endLearning(): Masker {
    const { index, hasher } = this;
    const take = (kind: FactKind, holds: (digest: string) => boolean = () => true): void => {
      for (const text of this.learner.found[kind]) {
        const digest = hasher.text(text);
        if (holds(digest) && index.add(kind, text, digest)) this.news.push({ kind, text, digest });
      }
    };
    for (const kind of ["secret", "word", "marked-word", "id", "exempt"] as const) take(kind);
    for (const kind of ["remote", "generated"] as const)
      take(kind, (digest) => !index.has("secret", digest) && !index.isVouchedFor(kind, digest));
    // An app that passes on another's output cannot say that it is harmless.
    take("output", (digest) => !index.has("remote", digest) && !index.has("secret", digest));
    this.subjects.history.noting = true;
    return new Masker(hasher, index);
  }

  learn(subjects: Iterable<Subject>): void {
    for (const subject of subjects) this.learner.walk(subject);
  }

  learnUnshown(values: RawOutput[]): void {
    this.learn(values.map(({ name, value, sensitive }) => this.subjects.loose(openRaw(value), name, sensitive)));
  }

  /** The same object if no key in its address is secret. */
  identity<T extends Identity>(object: T): T {
    const address = this.masker.address(object.address);
    if (address === object.address) return object;
    const key = typeof object.key === "string" && { key: this.masker.key(object.key) };
    return { ...object, address, module: this.masker.address(object.module), ...key };
  }

  check(check: RawCheck | Check): Check {
    const messages = "messages" in check ? check.messages : check.problems;
    const problems = messages.map((message) => this.masker.message(message));
    return { address: this.masker.address(check.address), kind: check.kind, status: check.status, problems };
  }

  /** `stored` is every masked value and address that is about to be stored. */
  lessons(paths: string[], stored: Iterable<unknown>): Lessons {
    const { hasher } = this;
    const { history } = this.subjects;
    const facts = this.newFacts(this.knowledge.facts);
    const resources = Array.from(history.asked, (resource) => history.stepName(resource));
    return { paths, facts, factsUpTo: this.knowledge.factsUpTo, grams: gramsOf(stored, resources, hasher) };
  }

  /** Those that were not known. `guesses` has the words that stored text may hold masked. */
  newFacts(guesses: FactView | undefined): NewFact[] {
    const { hasher, masker } = this;
    const grams = new Grams(hasher);
    const table = new FactTable(guesses);
    return this.news.flatMap(({ kind, text, digest }): NewFact[] => {
      if (kind !== "secret") {
        const fact = factOf(kind, text, digest, kind === "generated" ? edgesOf(text, hasher) : []);
        return [{ ...fact, probe: fact.locator && grams.probeOf(text) }];
      }
      const hashes = plainHashesOf(text);
      const probe = [...grams.probeOf(text), ...hashes.map((hex) => grams.ofHash(hex))];
      const remnants = new Remnants(table, hasher);
      const forms = masker.earlierForms(text, digest);
      const aliases = Array.from(
        new Set([...forms, ...[text, ...forms].flatMap((form) => remnants.of(form))]),
        (form) => ({
          ...factOf("alias", form, hasher.text(form), [digest]),
          probe: grams.probeOf(form),
        }),
      );
      // The secret comes last, since its aliases are not worked out again once it is known.
      return [
        ...aliases,
        { ...factOf(kind, text, digest, hashes.map(hasher.text)), probe, edges: [...remnants.edges] },
      ];
    });
  }

  /** The digests of all that these files show to be secret, known before or not. */
  secretDigests(): string[] {
    const { secret, word } = this.learner.found;
    return [...secret, ...word, ...this.learner.found["marked-word"]].map(this.hasher.text);
  }
}
