import type { Version } from "./tables";

/** `OperationTypeApply` reads `apply`. */
export function operationName(operation: string): string {
  return operation.startsWith("OperationType") ? operation.slice("OperationType".length).toLowerCase() : operation;
}

export function versionLabel(version: Pick<Version, "status" | "serial">): string {
  if (version.status === "deleted") return "deletion";
  if (version.serial !== null) return `serial ${version.serial}`;
  return { empty: "empty object", unreadable: "unreadable version" }[version.status as string] ?? "version";
}
