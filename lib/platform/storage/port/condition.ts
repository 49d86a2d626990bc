import { type PutOptions, StorageError } from "./storage";

type Condition = NonNullable<PutOptions["condition"]>;

export function conditionFailed(key: string, condition: Condition): StorageError {
  const cause = condition === "absent" ? "already exists" : "has changed or been deleted since it was read";
  return new StorageError(
    "precondition-failed",
    `${JSON.stringify(key)} ${cause}, so nothing was written. Read it again before you retry.`,
  );
}

/** `headEtag` is undefined when the key is absent or deleted. */
export function assertCondition(key: string, condition: Condition | undefined, headEtag: string | undefined): void {
  if (condition === undefined) return;
  const wanted = condition === "absent" ? undefined : condition.etag;
  if (headEtag !== wanted) throw conditionFailed(key, condition);
}
