/** What the shipped providers and a team's own say of a type. This file brings the whole table into a bundle. */
import { Layout } from "./layout";
import type { Mode, ProviderSchema, Secrets, Shapes } from "./model";
import { SHIPPED } from "./shipped";
import { findIn, findInPages } from "./table";

interface TypeName {
  mode: Mode;
  type: string;
}

/**
 * A type is found by its name alone, in every table, so a fork, a mirror, an alias and `google-beta` need no entry of
 * their own. Make one for each piece of work: it reads nothing until it is asked, and remembers only what it was asked.
 */
export class Catalogue {
  private readonly schemas: readonly ProviderSchema[];
  private readonly layouts = new Map<string, Layout | undefined>();

  constructor(added: readonly ProviderSchema[] = []) {
    this.schemas = [...SHIPPED, ...added];
  }

  /**
   * A data source takes its resource's paths too, since most cannot declare one inside a block that they only read.
   * `*` is each key of a map.
   */
  secretPaths({ mode, type }: TypeName): string[][] {
    return this.schemas.flatMap(({ secrets }) => {
      const found = findIn<Secrets>(secrets, type) ?? {};
      return mode === "managed" ? (found.managed ?? []) : Object.values(found).flat();
    });
  }

  layout({ mode, type }: TypeName): Layout | undefined {
    const key = `${mode} ${type}`;
    if (!this.layouts.has(key))
      this.layouts.set(key, Layout.of(this.schemas.map(({ shapes }) => findInPages<Shapes>(shapes, type)?.[mode])));
    return this.layouts.get(key);
  }
}
