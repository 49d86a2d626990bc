/** What must differ between apps that make the same change. Doubt means that it counts as a difference. */
import type { Diff } from "@/lib/core/diff/model";
import type { NamedApp } from "@/lib/core/terraform/workspace";
import { ownAccountReplacer } from "@/lib/insight/environments/accounts";
import { AWS_ID } from "@/lib/insight/environments/expected";
import type { Role } from "@/lib/insight/environments/roles";
import { valueReplacer, wordsOf } from "@/lib/insight/environments/vocabulary";

export type Rewrite = (text: string, role: Role) => string;

interface Planned {
  app: NamedApp;
  diff: Pick<Diff, "changes">;
}

const COMPOUND_NAME = /^[a-z][a-z\d]*([-_][a-z\d]+)+$/;

function ownNames({ app, diff }: Planned): { environment: string; rewrite: Rewrite } {
  const words = wordsOf({ ...app, instances: [] });
  // A short number is no word by itself, but `shop-01` is the app's name.
  const compounds = app.name.split("/").filter((part) => COMPOUND_NAME.test(part));
  const replace = valueReplacer({ ...words, names: [...compounds, ...words.names] });
  const withoutAccounts = ownAccountReplacer(() =>
    diff.changes.map(({ mode, type, before }) => ({ mode, type, attributes: before })),
  );
  return {
    environment: words.environment.join() || JSON.stringify(app),
    rewrite: (text, role) => replace(withoutAccounts(text), role),
  };
}

/** A text as one app gives it. */
interface Said {
  /** With the app's own names set aside. */
  named: string;
  mayHaveIds: boolean;
  /** What `read` was given for it. */
  given: string;
}

const byRole = <T>(make: () => T): Record<Role, T> => ({ setting: make(), name: make(), other: make() });

/**
 * Reads each plan with a way to set its app's own names and ids aside. `read` must put all the app's texts through the
 * function that it is given, since what the other apps say tells a name from a constant that happens to look like one.
 * A plan is read a second time only if a later plan has changed what one of its texts comes to.
 */
export function readWithAllowances<T extends Planned, Result>(
  plans: readonly T[],
  read: (plan: T, rewrite: Rewrite) => Result,
): Result[] {
  const constants = byRole(() => new Set<string>());
  const firstEnvironmentOf = new Map<string, string>();
  const sharedIds = new Set<string>();

  function formOf(text: string, role: Role, { named, mayHaveIds }: Omit<Said, "given">): string {
    const form = named !== text && constants[role].has(text) ? text : named;
    if (role === "setting" || !mayHaveIds) return form;
    // An id that two environments have in common is not one that must differ.
    return form.replace(AWS_ID, (id, kind: string) => (sharedIds.has(id) ? id : `${kind}-\u0000`));
  }

  function learn(text: string, role: Role, named: string, environment: string): Said {
    if (named === text) constants[role].add(text);
    const ids = text.match(AWS_ID);
    for (const id of ids ?? []) {
      if (!firstEnvironmentOf.has(id)) firstEnvironmentOf.set(id, environment);
      else if (firstEnvironmentOf.get(id) !== environment) sharedIds.add(id);
    }
    const mayHaveIds = ids !== null || named !== text;
    return { named, mayHaveIds, given: formOf(text, role, { named, mayHaveIds }) };
  }

  const drafts = plans.map((plan) => {
    const { environment, rewrite } = ownNames(plan);
    const said = byRole(() => new Map<string, Said>());
    const result = read(plan, (text, role) => {
      const known = said[role].get(text) ?? learn(text, role, rewrite(text, role), environment);
      said[role].set(text, known);
      return known.given;
    });
    return { plan, said, result };
  });

  return drafts.map(({ plan, said, result }) => {
    const holds = (Object.keys(said) as Role[]).every((role) =>
      [...said[role]].every(([text, known]) => formOf(text, role, known) === known.given),
    );
    return holds ? result : read(plan, (text, role) => formOf(text, role, said[role].get(text) as Said));
  });
}
