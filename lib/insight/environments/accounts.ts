/** AWS accounts and Azure subscriptions. Any but an app's own is one that someone chose, as in a trust policy. */
import type { Instance } from "@/lib/core/terraform/model";
import type { Shown, Value } from "@/lib/core/terraform/value";

const ACCOUNTS =
  /(?<=arn:[\w-]+:[\w-]*:[\w-]*:|amazonaws\.com\/)\d{12}|\d{12}(?=\.dkr\.)|(?<=\/subscriptions\/)[\da-f-]{36}/g;

type Held = Pick<Instance, "mode" | "type"> & { attributes: Value | Shown };

function accountsOf(objects: readonly Held[]): Set<string> {
  const names = objects.flatMap(({ mode, type, attributes }) => {
    const { arn, id }: Record<string, unknown> = Object(attributes);
    return mode === "managed" || type === "aws_caller_identity" ? [arn, id] : [];
  });
  return new Set(names.flatMap((name) => (typeof name === "string" && name.match(ACCOUNTS)) || []));
}

/** Sets aside the accounts that these objects live in. They are asked for only once a text names an account. */
export function ownAccountReplacer(objects: () => readonly Held[]): (text: string) => string {
  let own: Set<string> | undefined;
  return (text) =>
    text.replace(ACCOUNTS, (account) => {
      own ??= accountsOf(objects());
      return own.has(account) ? "\u0000" : account;
    });
}
