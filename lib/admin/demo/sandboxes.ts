/** Short-lived copies of the information site, as pull requests leave behind. They show grouping and anomalies. */

interface SampleState {
  serial: number;
  lineage: string;
  outputs: object;
  resources: { instances: { status?: string }[] }[];
}

export interface SandboxWrite {
  key: string;
  daysAgo: number;
  bytes: Buffer;
}

export function sandboxWrites(site: Buffer): SandboxWrite[] {
  function write(request: number, daysAgo: number, change?: (state: SampleState) => void): SandboxWrite {
    const state = JSON.parse(site.toString().replaceAll("larkspur-", `larkspur-pr-${request}-`)) as SampleState;
    state.lineage = state.lineage.slice(0, -2) + request;
    change?.(state);
    return { key: `sandboxes/pr-${request}.tfstate`, daysAgo, bytes: Buffer.from(JSON.stringify(state, null, 2)) };
  }
  return [
    write(41, 33),
    write(41, 31, (state) => Object.assign(state, { serial: state.serial + 1, resources: [], outputs: {} })),
    write(42, 29.5, (state) => Object.assign(state.resources.at(-1)?.instances[0] ?? {}, { status: "tainted" })),
    write(43, 28.5),
  ];
}
