import { createHash } from "node:crypto";
import { fixture } from "./installation";
import type { Subjects } from "./routes";
import type { Statehouse } from "./statehouse";
import { smallSchema } from "./states";
import { waitFor } from "./tools";

function stateOf(name: string, serial: number, reads?: string): string {
  const provider = `provider["example.com/test/${name}"]`;
  const attributes = { id: `${name}-id`, note: `${name} ${serial}`, password: `Zx81-hunter-${serial}-kept-back` };
  const instances = [{ index_key: name, status: "tainted", attributes }];
  const config = { value: { key: `${reads}.tfstate` }, type: ["object", { key: "string" }] };
  const remote = { mode: "data", type: "terraform_remote_state", name: "other", provider };
  const resources = [
    { mode: "managed", type: "thing", name: "main", provider, instances },
    ...(reads ? [{ ...remote, instances: [{ attributes: { backend: "s3", config } }] }] : []),
  ];
  const outputs = { [name]: { value: name, type: "string" } };
  return JSON.stringify({ version: 4, terraform_version: "1.11.5", serial, lineage: name, outputs, resources });
}

/**
 * An app with one of everything, each carrying `name`: two versions, an anomaly, a renamed plan with a comment, a rollback that
 * awaits a second operator, a refused write and a lock. `reads` names an app whose outputs it reads.
 */
export async function furnishApp(statehouse: Statehouse, name: string, reads?: string): Promise<Subjects> {
  const { api, store } = statehouse;
  const key = `${name}.tfstate`;
  for (const serial of [1, 2]) await store.put(key, Buffer.from(stateOf(name, serial, reads)));
  await statehouse.sync();
  const appId = await statehouse.appId(key);
  const [head, old] = (await api(`/apps/${appId}/versions`)).items;
  const plan = fixture("plans/basic-crud/plan.json").toString();
  const sha256 = createHash("sha256").update(name).digest("hex");
  const meta = new URLSearchParams({ title: `${name} at first`, description: name, ref: name, sha256 });
  const { id: planId, changeSet } = await api(`/apps/${appId}/plans?${meta}`, { body: plan });
  await api(`/plans/${planId}`, { method: "PATCH", body: { title: name } });
  const comment = await api(`/plans/${planId}/comments`, { body: { body: name } });
  const setComment = await api(`/change-sets/${changeSet.id}/comments`, { body: { body: name } });
  const rule = await api("/approval-rules", { body: { pattern: key, secondOperator: true } });
  const rollback = await api(`/apps/${appId}/rollback`, { body: { to: old.id, expectedHead: head.id, reason: name } });
  const backend = `/api/backend/${encodeURIComponent(name)}`;
  await api(backend, { method: "LOCK", body: { ID: "held", Who: name, Operation: "OperationTypeApply" } });
  const state = stateOf(name, 3, reads);
  await statehouse.fetch(`${backend}?ID=another`, { body: state });
  const maskingRule = await api("/masking/rules", {
    body: { kind: "mask", app: appId, resource: "none.a", path: "a" },
  });
  const schema = smallSchema("none", { code: { type: "string", sensitive: true } }).toString();
  const { providers } = await api("/masking/schemas", { body: schema });
  await statehouse.sync();
  await waitFor("search to catch up", async () => (await api("/search?q=thing")).complete);
  const anomalies: { id: string; apps: { id: string }[] }[] = (await api("/estate/anomalies")).items;
  return {
    name,
    key,
    appId,
    otherAppId: appId,
    versionId: head.id,
    changeId: head.id,
    oldVersionId: old.id,
    address: `thing.main[${JSON.stringify(name)}]`,
    planId,
    changeSetId: changeSet.id,
    plannedAddress: (await api(`/plans/${planId}`)).changes[0].address,
    sha256,
    commentId: comment.id,
    setCommentId: setComment.id,
    entryId: (await api(`/plans/${planId}/timeline`)).items.at(-1).id,
    ruleId: rule.id,
    maskingRuleId: maskingRule.id,
    schemaId: providers[0].id,
    schema,
    rollbackId: rollback.id,
    writeId: (await api("/refused-writes")).items[0].id,
    anomalyId: anomalies.find(({ apps }) => apps[0]?.id === appId)!.id,
    actorId: "admin-token",
    plan,
    state,
    packed: `${JSON.stringify([{ path: "terraform.tfstate", time: 0, size: Buffer.byteLength(state) }])}\n${state}`,
  };
}

/** Has the app wait for another, which has one version and no more. */
export async function furnishDependency(statehouse: Statehouse, name: string): Promise<Subjects> {
  const key = `${name}-base.tfstate`;
  await statehouse.store.put(key, Buffer.from(stateOf(`${name}-base`, 1)));
  await statehouse.sync();
  const { id, after } = await statehouse.api("/dependencies", { body: { app: name, after: key } });
  return { dependencyId: id, otherAppId: after.id };
}
