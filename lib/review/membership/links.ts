export function changeSetPath(id: string): string {
  return `/change-sets/${id}`;
}

/** What its status and comment are published as. */
export function subjectOf({ id }: { id: string }): string {
  return `change set ${id}`;
}
