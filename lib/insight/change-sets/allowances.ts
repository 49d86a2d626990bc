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
  const withoutAccounts = ownAccountReplacer(
    diff.changes.map(({ mode, type, before }) => ({ mode, type, attributes: before })),
  );
  return {
    environment: words.environment.join() || JSON.stringify(app),
    rewrite: (text, role) => replace(withoutAccounts(text), role),
  };
}

/**
 * Gives each app a way to set its own names and ids aside. `read` must put all the app's texts through the function
 * that it is given, since what the other apps say tells a name from a constant that happens to look like one.
 */
export function allowancesOf<T extends Planned>(
  plans: readonly T[],
  read: (plan: T, rewrite: Rewrite) => unknown,
): Map<T, Rewrite> {
  const constants = new Set<string>();
  const firstEnvironmentOf = new Map<string, string>();
  const sharedIds = new Set<string>();

  function learnFrom(plan: T): Rewrite {
    const { environment, rewrite } = ownNames(plan);
    const rewritten = new Map<string, string>();
    read(plan, (text, role) => {
      const known = `${role} ${text}`;
      if (rewritten.has(known)) return text;
      rewritten.set(known, rewrite(text, role));
      if (rewritten.get(known) === text) constants.add(known);
      for (const id of text.match(AWS_ID) ?? []) {
        if (!firstEnvironmentOf.has(id)) firstEnvironmentOf.set(id, environment);
        else if (firstEnvironmentOf.get(id) !== environment) sharedIds.add(id);
      }
      return text;
    });
    return (text, role) => {
      const known = `${role} ${text}`;
      const named = constants.has(known) ? text : (rewritten.get(known) ?? text);
      if (role === "setting") return named;
      // An id that two environments have in common is not one that must differ.
      return named.replace(AWS_ID, (id, kind: string) => (sharedIds.has(id) ? id : `${kind}-\u0000`));
    };
  }

  return new Map(plans.map((plan) => [plan, learnFrom(plan)]));
}
