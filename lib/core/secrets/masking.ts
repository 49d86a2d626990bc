/** What states, plans and stored data share: learn from everything first, then mask. */
import type { Check, Identity } from "@/lib/core/terraform/model";
import { openRaw, type RawCheck, type RawOutput } from "@/lib/core/terraform/raw";
import { Learner } from "./learner";
import { Masker } from "./masker";
import type { Hasher, Lessons, MaskingContext } from "./model";
import { Subjects } from "./subjects";
import type { Subject } from "./walker";

export class Masking {
  readonly hasher: Hasher;
  readonly subjects: Subjects;
  readonly learner: Learner;
  private started: Masker | undefined;

  constructor(context: MaskingContext) {
    this.hasher = context.hasher;
    this.subjects = new Subjects(context);
    this.learner = new Learner(context.hasher, context.knowledge.digests);
  }

  /** The first use ends the learning. */
  get masker(): Masker {
    this.started ??= new Masker(this.hasher, this.learner);
    return this.started;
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

  lessons(paths: string[]): Lessons {
    const raw = [...this.learner.secrets];
    const digests = raw.map((secret) => this.hasher.text(secret));
    return { learned: { paths, digests }, secrets: { raw }, readable: [...this.masker.readable] };
  }
}
