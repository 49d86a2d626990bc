import { expect, onTestFinished, test } from "vitest";
import { createBucket } from "@/e2e/harness/minio";
import { startRuntime } from "@/e2e/harness/runtime";
import { smallState } from "@/e2e/harness/states";
import { hasTools } from "@/e2e/harness/tools";
import { listOutputLinks } from "./output-links";

function readerOf(name) {
  const attributes = { backend: "http", config: { address: `http://127.0.0.1/api/backend/${name}` }, outputs: {} };
  const provider = 'provider["terraform.io/builtin/terraform"]';
  const resource = { mode: "data", type: "terraform_remote_state", name: "net", provider, instances: [{ attributes }] };
  return smallState(1, {}, { resources: [resource] });
}

test.skipIf(!hasTools("minio")).each([
  ["net", "team/net.tfstate"],
  ["env:/staging/net", "team/env:/staging/net.tfstate"],
  ["env:/staging/net", "env:/staging/team/net.tfstate"],
])("a reader of the HTTP backend's %s is linked to %s", async (name, key) => {
  const bucket = await createBucket();
  await bucket.storage.put(key, smallState(1));
  await bucket.storage.put("team/shop.tfstate", readerOf(name));
  const house = await startRuntime({ ...bucket.env, STATEHOUSE_SOURCES: `s3://${bucket.name}/team` });
  onTestFinished(() => house.close());
  await house.sync();
  expect(await listOutputLinks(house.admin)).toMatchObject([{ producer: { id: (await house.app(key)).id } }]);
});
