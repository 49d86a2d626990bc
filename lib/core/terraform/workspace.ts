export const DEFAULT_WORKSPACE = "default";

export interface NamedApp {
  name: string;
  workspace: string;
  /** Its source, its key or both, where another app would read the same without. */
  qualifier: string | null;
}

/** How an app is shown, and no two alike: `shop`, `shop (staging)`, `shop (staging) [s3://eu-states]`. */
export function appLabel({ name, workspace, qualifier }: NamedApp): string {
  const plain = workspace === DEFAULT_WORKSPACE ? name : `${name} (${workspace})`;
  return qualifier ? `${plain} [${qualifier}]` : plain;
}
