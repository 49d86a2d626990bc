import { expect, onTestFinished, test } from "vitest";
import { createBucket } from "@/e2e/harness/minio";
import { startRuntime } from "@/e2e/harness/runtime";
import { smallState } from "@/e2e/harness/states";
import { hasTools } from "@/e2e/harness/tools";
import { listOutputLinks } from "./output-links";
import { remoteReader } from "./testing";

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

test.skipIf(!hasTools("minio"))("a reader is credited only to the app in the bucket that it names", async () => {
  const [one, two] = [await createBucket(), await createBucket()];
  const outputs = { zone: { value: "a", type: "string" } };
  await one.storage.put("net.tfstate", smallState(1, {}, { outputs }));
  await two.storage.put("dns.tfstate", smallState(1, {}, { outputs }));
  await one.storage.put("dns.tfstate", smallState(1, {}, { outputs }));
  const reads = [
    [two.name, "dns"],
    [two.name, "net"],
    ["elsewhere", "net"],
  ];
  for (const [at, [bucket, name]] of reads.entries())
    await one.storage.put(`reader-${at}.tfstate`, remoteReader({ bucket, key: `${name}.tfstate` }, { zone: "a" }));
  const house = await startRuntime({ ...one.env, STATEHOUSE_SOURCES: `s3://${one.name},s3://${two.name}` });
  onTestFinished(() => house.close());
  await house.sync();
  expect(await listOutputLinks(house.admin)).toMatchObject([
    { producer: { qualifier: `s3://${two.name}` }, status: "current", assumed: false },
    { producer: null, status: "unchecked" },
    { producer: null, status: "unchecked", target: "s3://elsewhere/net.tfstate" },
  ]);
});
