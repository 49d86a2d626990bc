/** Marks carried from one version to the others. Every step is hashed, since a key can itself be a secret. */
import { replaceKeys, resourceOf } from "@/lib/core/terraform/address";
import type { Path } from "@/lib/core/terraform/value";
import { standIn } from "./digest";
import { type Guide, PathTree, stepTo } from "./guides";
import type { Hasher } from "./model";

const EVERY_INSTANCE = "*";

export interface Marked {
  address: string;
  marks: readonly Path[];
}

export function resourceOfPath(name: string): string {
  return name.slice(0, name.indexOf("."));
}

/** A path's name is its resource, its instance or `*`, and its steps, joined by dots. */
export class MarkHistory {
  private readonly tree = new PathTree();
  private readonly stepNames = new Map<string, string>();
  /** The resources whose guides have been asked for. */
  readonly asked = new Set<string>();
  /** Off while only learning, since what is asked then is not stored. */
  noting = false;
  private readonly namedHere = new Set<string>();
  /** Until a name from another file is remembered, a resource that was never named here has no history. */
  private onlyOwnNames = true;
  private readonly hasher: Hasher;

  constructor(hasher: Hasher) {
    this.hasher = hasher;
  }

  remember(names: readonly string[]): void {
    for (const name of names) {
      this.tree.add(name.split("."), "history");
      this.onlyOwnNames &&= this.namedHere.has(name);
    }
  }

  /** A path that all of a resource's instances mark is named for the resource, so it covers other versions' too. */
  namesOf(objects: readonly Marked[]): string[] {
    const marked = new Set(objects.flatMap(({ address, marks }) => (marks.length ? [resourceOf(address)] : [])));
    const resources = new Map<string, { count: number; paths: Map<string, string[]> }>();
    for (const { address, marks } of objects) {
      const resource = resourceOf(address);
      if (!marked.has(resource)) continue;
      const entry = resources.get(resource) ?? { count: 0, paths: new Map<string, string[]>() };
      resources.set(resource, entry);
      entry.count++;
      for (const path of new Set(marks.map((steps) => steps.map((step) => `.${this.stepName(step)}`).join("")))) {
        const addresses = entry.paths.get(path) ?? [];
        entry.paths.set(path, addresses);
        addresses.push(address);
      }
    }
    const names = new Set<string>();
    for (const [resource, { count, paths }] of resources) {
      for (const [path, addresses] of paths) {
        const scopes = addresses.length === count ? [EVERY_INSTANCE] : addresses.map((one) => this.instanceName(one));
        for (const scope of scopes) names.add(`${this.stepName(resource)}.${scope}${path}`);
      }
    }
    for (const name of names) this.namedHere.add(name);
    return [...names];
  }

  guidesFor(address: string): Guide[] {
    const owner = resourceOf(address);
    if (this.noting) this.asked.add(owner);
    const name = this.onlyOwnNames ? this.stepNames.get(owner) : this.stepName(owner);
    const resource = name === undefined ? undefined : this.tree.step(name);
    if (!resource) return [];
    const shared = resource.step(EVERY_INSTANCE);
    const own = resource.children.size > (shared ? 1 : 0) ? resource.step(this.instanceName(address)) : undefined;
    return [shared, own].flatMap((tree) => (tree ? [this.guide(tree)] : []));
  }

  private guide(tree: PathTree): Guide {
    return {
      verdict: tree.verdict,
      step: (key, value) => {
        const child = tree.step(this.stepName(stepTo(key, value)));
        return child && this.guide(child);
      },
    };
  }

  private instanceName(address: string): string {
    return this.stepName(replaceKeys(address, (key) => standIn(key, this.hasher)));
  }

  /** The digits of the key's stand-in, so that a key has the same name before and after it is masked. */
  stepName(step: string | number): string {
    const key = String(step);
    let name = this.stepNames.get(key);
    if (name === undefined) {
      name = standIn(key, this.hasher).slice(-13, -1);
      this.stepNames.set(key, name);
    }
    return name;
  }
}
