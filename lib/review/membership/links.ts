export function changeSetPath(id: string): string {
  return `/change-sets/${id}`;
}
