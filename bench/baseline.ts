import { GetObjectCommand, ListObjectVersionsCommand, type ObjectVersion } from "@aws-sdk/client-s3";
import pLimit from "p-limit";
import { sharedMinio, withClient } from "@/e2e/harness/minio";

/** Lists, downloads and parses every version with the bare SDK, 32 at a time. Gives how many there were. */
export function downloadAndParse(Bucket: string): Promise<number> {
  return withClient(sharedMinio(), async (client) => {
    const versions: ObjectVersion[] = [];
    for (let markers = {}, more = true; more; ) {
      const page = await client.send(new ListObjectVersionsCommand({ Bucket, ...markers }));
      versions.push(...(page.Versions ?? []));
      markers = { KeyMarker: page.NextKeyMarker, VersionIdMarker: page.NextVersionIdMarker };
      more = page.IsTruncated === true;
    }
    await pLimit(32).map(versions, async ({ Key, VersionId }) => {
      const { Body } = await client.send(new GetObjectCommand({ Bucket, Key, VersionId }));
      JSON.parse((await Body?.transformToString()) ?? "");
    });
    return versions.length;
  });
}
