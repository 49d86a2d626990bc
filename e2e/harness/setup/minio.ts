import { startMinio } from "../minio";
import { hasTools } from "../tools";

export default async function setup(): Promise<(() => Promise<void>) | undefined> {
  if (process.env.TEST_MINIO !== undefined || !hasTools("minio")) return undefined;
  const { stop, ...minio } = await startMinio();
  process.env.TEST_MINIO = JSON.stringify(minio);
  return stop;
}
