export function driftPath(appId: string): string {
  return `/apps/${appId}/drift`;
}
