/** What the command and the service say to each other. One request is one app. */
import * as z from "zod";
import { ServiceError } from "@/lib/platform/process/errors";

export const importOptions = z.object({
  name: z.string().min(1),
  workspace: z
    .string()
    .regex(/^[^/]+$/)
    .default("default"),
  source: z.string().optional(),
  dryRun: z.stringbool().default(false),
});

export type ImportOptions = z.infer<typeof importOptions>;

export interface LocalFile {
  path: string;
  /** When it was written, in milliseconds. */
  time: number;
  bytes: Uint8Array;
}

export interface LocalApp {
  current: LocalFile;
  backups: LocalFile[];
}

export const importResult = z.object({
  /** `present`: an earlier run stored it. */
  status: z.enum(["imported", "would-import", "present"]),
  appId: z.string(),
  source: z.string(),
  key: z.string(),
  /** Oldest first. */
  stored: z.array(z.object({ path: z.string(), serial: z.number().nullable() })),
  notes: z.array(z.string()),
  blocks: z
    .record(z.string(), z.string().optional())
    .describe("By type of backend, such as `http` and `s3`. `s3Workspace` is the workspace to select with `s3`."),
});

export type ImportResult = z.infer<typeof importResult>;

const manifest = z.array(z.object({ path: z.string().max(4096), time: z.number(), size: z.int().min(0) }));

export const PACKING =
  "One line of JSON, `[{ path, time, size }]` with the current state first and then its backups, followed by those files' bytes.";

export function packApp({ current, backups }: LocalApp): Uint8Array {
  const files = [current, ...backups];
  const line = JSON.stringify(files.map(({ path, time, bytes }) => ({ path, time, size: bytes.length })));
  return Buffer.concat([Buffer.from(`${line}\n`), ...files.map(({ bytes }) => bytes)]);
}

function readManifest(line: Buffer): z.infer<typeof manifest> {
  try {
    return manifest.parse(JSON.parse(line.toString()));
  } catch {
    return [];
  }
}

export function unpackApp(body: Buffer): LocalApp {
  let at = body.indexOf("\n") + 1;
  const [current, ...backups] = readManifest(body.subarray(0, at)).map(({ path, time, size }) => {
    at += size;
    // A copy, since handing a view to a worker would send the whole body along.
    return { path, time, bytes: new Uint8Array(body.subarray(at - size, at)) };
  });
  if (current && at === body.length) return { current, backups };
  throw new ServiceError("invalid", `The upload is cut short or malformed. It must be: ${PACKING}`);
}
