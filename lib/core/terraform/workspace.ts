export const DEFAULT_WORKSPACE = "default";

/** The name with its workspace, for sentences. */
export function appLabel(app: { name: string; workspace: string }): string {
  return app.workspace === DEFAULT_WORKSPACE ? app.name : `${app.name} (${app.workspace})`;
}
