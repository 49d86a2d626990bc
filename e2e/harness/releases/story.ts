/** A little of everything that a team stores. Add to it when Statehouse learns to store something new. */
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PASSWORD } from "../installation";
import { startReceiver } from "../receiver";
import type { Statehouse } from "../statehouse";
import { type Env, tempDir, waitFor } from "../tools";
import { type Estate, type Resource, stateText, withResources } from "./documents";
import type { Notes } from "./sample";
import {
  approve,
  callBackend,
  formTeam,
  lockInfo,
  REVIEWER,
  reviewAndApply,
  submitPlan,
  type Team,
  useBackend,
  writeState,
} from "./team";

/** Runs the release's `statehouse` command. */
export type Command = (args: string[], env?: Env) => Promise<unknown>;

/** Makes a secret, and notes it as one that may be left readable. */
type Plant = (what: string) => string;

/** 32 letters and digits, in no vendor's format. */
function randomValue(): string {
  return randomBytes(48).toString("base64").replace(/\W/g, "").slice(0, 32);
}

const queue = (id: string, delay: number): Resource => ({ attributes: { id, name: id, delay_seconds: delay } });
const withPassword = (password: string): Resource => ({ attributes: { id: "db", password }, marked: ["password"] });
const generated = (result: string): Resource => ({ attributes: { id: "none", result }, marked: ["result"] });
const server = (id: string, word: string, size = "t3.small"): Resource => ({
  attributes: { id, instance_type: size, user_data: `#!/bin/sh\n/opt/agent/start ${word} eu-west-1\n` },
});
const directory = (bindpass: string): Resource => ({ attributes: { id: "ldap", binddn: "cn=vault", bindpass } });

/** Imported, then written once more. */
async function network(team: Team, command: Command, joinCode: string): Promise<void> {
  const estate: Estate = {
    resources: { "aws_vpc.main": { attributes: { id: "vpc-0a1b2c3d", cidr_block: "10.0.0.0/16" } } },
    outputs: {
      vpc_id: { value: "vpc-0a1b2c3d", type: "string" },
      join_code: { value: joinCode, type: "string", sensitive: true },
    },
  };
  const folder = tempDir("import");
  writeFileSync(join(folder, "network.tfstate"), stateText("network", 1, estate));
  await command(["import", folder], { STATEHOUSE_URL: team.house.url, STATEHOUSE_TOKEN: team.pipeline.token });
  const subnet = { attributes: { id: "subnet-0a1b2c3d", vpc_id: "vpc-0a1b2c3d", cidr_block: "10.0.1.0/24" } };
  await writeState(team, "network", 2, withResources(estate, { "aws_subnet.a": subnet }));
}

/** A rotation, an applied plan, and one that is approved and waits. */
async function shop(
  team: Team,
  plant: Plant,
  pasted: string,
): Promise<Pick<Notes, "approvedPlan" | "masked" | "revealed">> {
  const [password, rotated, planned] = [randomValue(), randomValue(), randomValue()];
  const first = plant("The random_password result of shop's version 1, which stays in a longer user_data after it");
  const widget = { id: "widget", flavour: plant("A random value under a harmless name of an unknown provider") };
  const one: Estate = {
    resources: {
      "acme_widget.main": { attributes: widget },
      "aws_db_instance.orders": withPassword(password),
      "aws_db_instance.reports": withPassword(pasted),
      "aws_instance.web": server("i-0a1b2c3d", first),
      "aws_sqs_queue.orders": queue("orders", 0),
      "random_password.agent": generated(first),
      "vault_ldap_auth_backend.staff": directory(plant("An unmarked bindpass in shop's versions")),
    },
  };
  const two = withResources(one, {
    // An instance that had not changed would keep the masking that it got in version 1.
    "aws_instance.web": server("i-0a1b2c3d", first, "t3.large"),
    "random_password.agent": generated(rotated),
  });
  const three = withResources(two, { "aws_sqs_queue.orders": queue("orders", 5) });
  const four = {
    ...withResources(three, {
      "aws_db_instance.orders": withPassword(planned),
      "vault_ldap_auth_backend.staff": directory(plant("An unmarked bindpass that only the approved plan holds")),
    }),
    outputs: { queue: { value: "orders", type: "string" } },
  } satisfies Estate;
  await writeState(team, "shop", 1, one);
  const versionId = await writeState(team, "shop", 2, two);
  await reviewAndApply(team, { name: "shop", serial: 2, before: two, after: three, title: "Delay the orders" });
  const proposal = { name: "shop", serial: 3, before: three, after: four, title: "Rotate the passwords" };
  const approvedPlan = await submitPlan(team, proposal);
  await approve(team, approvedPlan.id);
  const version = `/apps/${await team.house.appId("shop.tfstate")}/versions/${versionId}`;
  return {
    approvedPlan,
    masked: [password, rotated, planned],
    revealed: { version, address: "aws_db_instance.orders", path: ["password"], value: password },
  };
}

/** As a bucket's lifecycle rule would. No command or route removes a version. */
function expireVersionsHolding(house: Statehouse, text: string): void {
  const store = join(house.env.STATEHOUSE_DATA_DIR!, "store");
  for (const entry of readdirSync(store, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile() && readFileSync(path).includes(text)) rmSync(path);
  }
}

/** A workspace whose first version has expired, and whose third is rolled back. */
async function staging(team: Team, plant: Plant): Promise<void> {
  const { house, operator } = team;
  const name = "env:/staging/shop";
  const estateWith = (hostKey: string, delay: number): Estate => ({
    resources: {
      "aws_sqs_queue.orders": queue("staging-orders", delay),
      "aws_transfer_server.files": { attributes: { id: "s-0a1b2c3d", host_key: hostKey } },
    },
  });
  const expired = plant("An unmarked host_key that only the version whose bytes are gone holds");
  const current = plant("An unmarked host_key in the staging workspace's other versions");
  await writeState(team, name, 1, estateWith(expired, 0));
  const to = await writeState(team, name, 2, estateWith(current, 0));
  const expectedHead = await writeState(team, name, 3, estateWith(current, 900));
  const rollback = { to, expectedHead, reason: "The delay was a mistake" };
  await house.api(`/apps/${await house.appId(`${name}.tfstate`)}/rollback`, { ...operator, body: rollback });
  expireVersionsHolding(house, expired);
  await house.api("/sync", { body: { full: true } });
  await house.sync();
}

/** A plan with two revisions, an edited thread, a resolved one and a viewed mark. */
async function discuss(team: Team, before: Estate, pasted: string): Promise<Notes["viewed"]> {
  const { house, reviewer, operator } = team;
  const proposal = (delay: number) => ({
    name: "workers",
    serial: 1,
    before,
    after: withResources(before, {
      "aws_sqs_queue.jobs": queue("jobs", delay),
      "aws_sqs_queue.mail": queue("mail", 0),
    }),
    title: `Queue the reports, which sign in with ${pasted}`,
  });
  const { id } = await submitPlan(team, proposal(600));
  const comments = `/plans/${id}/comments`;
  const question = { body: "Ten minutes?", address: "aws_sqs_queue.jobs", path: ["delay_seconds"] };
  const resolved = await house.api(comments, { ...reviewer, body: question });
  await house.api(comments, { ...operator, body: { body: "One will do.", replyTo: resolved.id } });
  const mark = { revision: 1, key: "aws_sqs_queue.mail", viewed: true };
  await house.api(`/plans/${id}/viewed`, { ...reviewer, method: "PUT", body: mark });
  await submitPlan(team, proposal(60));
  await house.api(`${comments}/${resolved.id}/resolve`, { ...reviewer, method: "POST" });
  const edited = await house.api(comments, { ...operator, body: { body: `I tried it with ${pasted}.` } });
  const edit = { body: `I tried it with ${pasted}, and it works.` };
  await house.api(`${comments}/${edited.id}`, { ...operator, method: "PATCH", body: edit });
  return { planId: id, count: "1 of 2" };
}

/** An open plan and a closed one, a dismissed anomaly, a lock that is still held, and a write that it refused. */
async function workers(
  team: Team,
  joinCode: string,
  pasted: string,
): Promise<Pick<Notes, "viewed" | "lock" | "refusedWrite">> {
  const { house, reviewer, pipeline } = team;
  const name = "workers";
  const before: Estate = {
    resources: {
      "aws_instance.worker": { ...server("i-0e1f2a3b", joinCode), status: "tainted" },
      "aws_sqs_queue.jobs": queue("jobs", 0),
    },
  };
  await writeState(team, name, 1, before);
  const viewed = await discuss(team, before, pasted);

  const closed = await submitPlan(team, { name, serial: 1, before, after: { resources: {} }, title: "Remove it all" });
  const verdict = { revision: 1, verdict: "request-changes", body: "These are in use." };
  await house.api(`/plans/${closed.id}/reviews`, { ...reviewer, body: verdict });
  await house.api(`/plans/${closed.id}/close`, { ...pipeline, method: "POST" });

  const anomaly = await waitFor("the tainted worker to be noticed", async () =>
    (await house.api("/estate/anomalies")).items.find(({ kind }: { kind: string }) => kind === "tainted"),
  );
  await house.api("/estate/anomalies/dismissals", { ...reviewer, body: { ids: [anomaly.id] } });

  const lock = { name, id: "still-held" };
  await useBackend(team, name, { method: "LOCK", body: lockInfo(lock.id) });
  const body = stateText(name, 2, withResources(before, { "aws_sqs_queue.jobs": queue("jobs", 1) }));
  await callBackend(house, pipeline.token, `${name}?ID=another`, { body });
  return { viewed, lock, refusedWrite: { id: (await house.api("/refused-writes")).items[0].id, body } };
}

async function retired(team: Team): Promise<void> {
  await writeState(team, "retired", 1, { resources: { "aws_sqs_queue.old": queue("old", 0) } });
  await useBackend(team, "retired", { method: "DELETE" });
}

export async function playStory(house: Statehouse, command: Command): Promise<Notes> {
  const planted: Notes["planted"] = [];
  const plant: Plant = (what) => {
    const value = randomValue();
    planted.push({ what, value });
    return value;
  };
  const team = await formTeam(house);
  const receiver = await startReceiver();
  const webhook = { id: "", secret: randomValue() };
  webhook.id = (await house.api("/webhooks", { body: { name: "chat", url: receiver.url, secret: webhook.secret } })).id;
  await house.api("/approval-rules", { body: { pattern: "workers", approvals: 2, resolveThreads: true } });

  const joinCode = plant("A sensitive output of network, inside a longer user_data of workers");
  const pasted = plant("A marked password of shop, pasted into the open plan's title and an edited comment");
  await network(team, command, joinCode);
  const ofShop = await shop(team, plant, pasted);
  await staging(team, plant);
  const ofWorkers = await workers(team, joinCode, pasted);
  await retired(team);
  const pinned = "network";
  await house.api(`/apps/${await house.appId(`${pinned}.tfstate`)}/pin`, { ...team.reviewer, method: "PUT" });
  await house.sync();

  await waitFor("every notification to be sent", async () => {
    const { items } = await house.api(`/webhooks/${webhook.id}/deliveries`);
    return items.every(({ state }: { state: string }) => state === "delivered");
  });
  await house.api(`/webhooks/${webhook.id}`, { method: "PATCH", body: { enabled: false } });
  receiver.close();
  const admin = { email: "admin@example.com", password: PASSWORD };
  const reviewer = { email: REVIEWER, cookie: team.reviewer.headers!.cookie! };
  return { admin, reviewer, token: team.pipeline.token, webhook, pinned, ...ofShop, ...ofWorkers, planted };
}
