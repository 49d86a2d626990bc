/** What the CLIs send, for the backend's and the import's tests. */
import { createHash } from "node:crypto";
import type { Storage } from "@/lib/platform/storage/port/storage";

export function stateOf(serial: number, { lineage = "lineage-1", input = `value ${serial}` } = {}): string {
  const instances = [{ schema_version: 0, attributes: { id: "thing", input } }];
  const provider = 'provider["terraform.io/builtin/terraform"]';
  const resources = [{ mode: "managed", type: "terraform_data", name: "thing", provider, instances }];
  return JSON.stringify({ version: 4, terraform_version: "1.10.0", serial, lineage, outputs: {}, resources });
}

export function lockOf(ID: string, Operation = "OperationTypeApply"): string {
  const Created = "2026-01-02T03:04:05.650501928Z";
  return JSON.stringify({ ID, Operation, Info: "", Who: "ci@runner", Version: "1.10.0", Created, Path: "" });
}

export function backendHeaders(token: string, body?: string): Record<string, string> {
  return {
    authorization: `Basic ${btoa(`anyone:${token}`)}`,
    ...(body !== undefined && { "content-md5": createHash("md5").update(body).digest("base64") }),
  };
}

/** The text of each version of a key, oldest first; null for a delete marker. */
export async function storedTexts(store: Storage, key: string): Promise<(string | null)[]> {
  const texts: (string | null)[] = [];
  for await (const page of store.listVersions(key)) {
    for (const { versionId, deleted } of page.filter((entry) => entry.key === key)) {
      const object = deleted ? null : await store.get(key, { versionId });
      texts.unshift(object && Buffer.from(object.bytes).toString());
    }
  }
  return texts;
}
