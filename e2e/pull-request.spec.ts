/** One change to many stacks, from the pull request to the last apply, with real Gitea and real tools. */
import { join } from "node:path";
import { expect, type Page, test } from "@playwright/test";
import {
  type Checkout,
  createCheckout,
  type Files,
  INCLUDE_ROOT,
  rootModule,
  s3Settings,
  terragruntRoot,
} from "./harness/checkout";
import { type Gitea, type GiteaPullRequest, type GiteaRepository, startGitea } from "./harness/gitea";
import { type Bucket, createBucket } from "./harness/minio";
import { type Statehouse, startStatehouse } from "./harness/statehouse";
import { hasTools } from "./harness/tools";

test.skip(!hasTools("minio", "terraform", "tofu", "terragrunt", "gitea"), "needs MinIO, Gitea and the three CLIs");
test.describe.configure({ mode: "default", timeout: 400_000 });

let statehouse: Statehouse;
let gitea: Gitea;
let bucket: Bucket;
let reviewer: Page;
let token: string;

test.beforeAll(async ({ browser }) => {
  bucket = await createBucket();
  [statehouse, gitea] = await Promise.all([startStatehouse(bucket.env), startGitea()]);
  await statehouse.api("/forges", { body: gitea.connection });
  const scopes = ["view", "plan:submit", "plan:apply"];
  ({ token } = await statehouse.api("/tokens", { body: { name: "ci", scopes } }));
  reviewer = await statehouse.signIn(browser, "reviewer");
});

test.afterAll(() => Promise.all([statehouse?.stop(), gitea?.stop()]));

function checkoutOf(repository: GiteaRepository, files: Files) {
  const checkout = createCheckout({
    ...bucket.env,
    STATEHOUSE_URL: statehouse.url,
    STATEHOUSE_TOKEN: token,
    GITEA_ACTIONS: "true",
    GITHUB_SERVER_URL: gitea.url,
    GITHUB_REPOSITORY: repository.name,
    GITHUB_ACTOR: "dev",
  });
  checkout.write(files);
  return checkout;
}

/** Makes it the job of a pull request, or of a push to main. */
function runFor(checkout: Checkout, cause: GiteaPullRequest | string) {
  const request = typeof cause === "string" ? undefined : cause;
  const pull_request = request && { number: request.number, title: "Move the gateway", head: { sha: request.head } };
  checkout.write({ ".git/event.json": JSON.stringify({ pull_request }) });
  Object.assign(checkout.env, {
    GITHUB_EVENT_PATH: join(checkout.root, ".git/event.json"),
    GITHUB_REF: request ? `refs/pull/${request.number}/head` : "refs/heads/main",
    GITHUB_SHA: request?.head ?? cause,
  });
}

async function submit(checkout: Checkout, paths: string) {
  const { code, stdout, stderr } = await checkout.plan(`submit ${paths} --json`);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

async function approve({ id, plans }) {
  const data = { verdict: "approve", plans: plans.map(({ id, revision }) => ({ id, revision })) };
  await expect(await reviewer.request.post(`/api/v1/change-sets/${id}/reviews`, { data })).toBeOK();
}

const appsThatAre = ({ plans }, wanted: string) =>
  plans.flatMap(({ app, status }) => (status === wanted ? app.key.replace(".tfstate", "") : []));

const expectStatus = (repository: GiteaRepository, commit: string, status: string, words: string) =>
  expect
    .poll(async () => (await repository.statuses(commit)).at(-1))
    .toMatchObject({ status, description: expect.stringContaining(words) });

const expectOneComment = (request: GiteaPullRequest, words: string) =>
  expect.poll(async () => (await request.comments()).map(({ body }) => body)).toEqual([expect.stringContaining(words)]);

async function stateOf(name: string) {
  const { outputs, resources } = JSON.parse(
    Buffer.from((await bucket.storage.get(`${name}.tfstate`))!.bytes).toString(),
  );
  return JSON.stringify([outputs, resources]);
}

const sharedModule = (tags: string) => `
variable "host" { default = "none" }
variable "tagged" { default = true }
resource "terraform_data" "service" { input = { host = var.host, tags = var.tagged ? "${tags}" : "" } }
output "host" { value = var.host }`;

const unit = (inputs: string, more = "") =>
  `${INCLUDE_ROOT}terraform { source = "../../../modules/service" }\n${more}\ninputs = { ${inputs} }\n`;

test("Terragrunt: nine stacks take one submit, one approval and one apply, in order", async () => {
  // By name the readers would come before the network.
  const readers = ["apps/api", "apps/shop", "apps/web"];
  const others = ["data/cache", "data/db", "data/queue"];
  const units = (names: string[], text: string) =>
    Object.fromEntries(names.map((name) => [`live/${name}/terragrunt.hcl`, text]));
  const repository = await gitea.createRepository();
  const checkout = checkoutOf(repository, {
    "live/root.hcl": terragruntRoot("s3", s3Settings(bucket, `\${path_relative_to_include()}.tfstate`)),
    "modules/service/main.tf": sharedModule(""),
    ...units(["net/core"], unit('host = "old.example.com"')),
    ...units(
      readers,
      unit("host = dependency.net.outputs.host", 'dependency "net" { config_path = "../../net/core" }'),
    ),
    ...units(others, unit("")),
    ...units(["tools/dns", "tools/logs"], unit("tagged = false")),
  });
  const planAll = (options: string) => checkout.tool("terragrunt", `run --all ${options}`, "live");
  const intoFolder = `--out-dir ${checkout.root}/plans`;
  await planAll("-- apply");

  const change = {
    "modules/service/main.tf": sharedModule("owned"),
    ...units(["net/core"], unit('host = "new.example.com"')),
  };
  const request = await repository.openPullRequest({ files: change });
  checkout.write(change);
  runFor(checkout, request);
  await planAll(`${intoFolder} -- plan`);
  const set = await submit(checkout, "plans");
  expect(set).toMatchObject({ complete: true, status: "open", pullRequest: { number: request.number } });
  expect(appsThatAre(set, "open")).toEqual([...others, "net/core", ...readers]);
  expect(appsThatAre(set, "approved")).toEqual(["tools/dns", "tools/logs"]);
  await expectStatus(repository, request.head, "pending", "need approval");
  await expectOneComment(request, "so apps/api, apps/shop and apps/web must then be planned again");
  expect(await request.merge()).toBeNull();

  const waiting = checkout.start("wait plans");
  await waiting.waitForOutput("Waiting");
  await approve(set);
  expect(await waiting.finished).toMatchObject({ code: 0, stderr: expect.stringContaining("reviewer@example.com") });
  await expectStatus(repository, request.head, "success", "Approved");

  const push = units(["data/db"], unit('host = "db.example.com"'));
  await request.push(push);
  checkout.write(push);
  runFor(checkout, request);
  await planAll(`${intoFolder} --filter ./data/db -- plan`);
  const pushed = await submit(checkout, "plans");
  expect([pushed.id, appsThatAre(pushed, "open")]).toEqual([set.id, ["data/db"]]);
  await expectStatus(repository, request.head, "pending", "data/db needs approval");
  expect(await request.merge()).toBeNull();
  await approve(pushed);
  await expectStatus(repository, request.head, "success", "Approved");

  // After the merge, with the plans in Terragrunt's caches this time.
  const merge = (await request.merge())!;
  runFor(checkout, merge);
  await planAll("-- plan -out=tfplan");
  expect(await submit(checkout, "live")).toMatchObject({ id: set.id, status: "approved" });
  const first = await checkout.plan("apply live --json -- -parallelism 2");
  expect(first.code, first.stderr).toBe(1);
  expect(appsThatAre(JSON.parse(first.stdout), "stale")).toEqual(readers);
  expect(first.stderr).toMatch(
    /net\/core \| .*Apply complete.*apps\/web +Stale\. net\/core has changed the output host/s,
  );
  expect(first.stderr).toContain("Next: Plan and submit again");
  await expectStatus(repository, merge, "failure", "stale");

  await planAll("-- plan -out=tfplan");
  const again = await submit(checkout, "live");
  expect([again.id, appsThatAre(again, "open")]).toEqual([set.id, readers]);
  await approve(again);
  const second = await checkout.plan("apply live");
  expect(second.code, second.stderr).toBe(0);
  for (const name of readers) expect(await stateOf(name)).toMatch(/^(?!.*old\.example).*new\.example\.com.*owned/);
  await expectStatus(repository, merge, "success", "Applied. 7 apps");
  // The four that were applied first have empty plans by now.
  await expectOneComment(request, "Statehouse: Applied\n\n7 apps: 0 to add, 7 to change");
});

test("plain root modules: remote state gives the order, and an identical re-plan keeps its approval", async () => {
  const network = (host: string) => rootModule(bucket, "network", `output "host" { value = "${host}" }`);
  const reader = (size: number) =>
    rootModule(
      bucket,
      "front",
      `data "terraform_remote_state" "network" {
  backend = "s3"
  config  = {${s3Settings(bucket, "network.tfstate")}}
}
resource "terraform_data" "web" { input = [data.terraform_remote_state.network.outputs.host, ${size}] }`,
    );
  const repository = await gitea.createRepository();
  const checkout = checkoutOf(repository, {
    "stacks/network/main.tf": network("old.example.com"),
    "stacks/front/main.tf": reader(1),
  });
  const inEach = async (line: (name: string) => string) => {
    for (const name of ["network", "front"]) await checkout.tool("terraform", line(name), `stacks/${name}`);
  };
  await inEach(() => "init");
  await inEach(() => "apply -auto-approve");

  const change = { "stacks/network/main.tf": network("new.example.com"), "stacks/front/main.tf": reader(2) };
  const request = await repository.openPullRequest({ files: change });
  checkout.write(change);
  runFor(checkout, request);
  await inEach(() => "plan -out=tfplan");
  // A matrix of jobs, and one after them.
  await submit(checkout, "stacks/front/tfplan");
  const partial = await submit(checkout, "stacks/network --no-complete");
  expect(appsThatAre(partial, "open")).toEqual(["network", "front"]);
  await approve(partial);
  await expectStatus(repository, request.head, "pending", "More plans may come");
  await expectOneComment(request, "More plans may come");
  expect(await request.merge()).toBeNull();
  expect(await submit(checkout, "--complete")).toMatchObject({ id: partial.id, canMerge: true });
  await expectStatus(repository, request.head, "success", "Approved");

  runFor(checkout, (await request.merge("squash"))!);
  checkout.write({ "out/.keep": "" });
  const planIntoFolder = () => inEach((name) => `plan -out=../../out/${name === "front" ? "one" : "two"}.bin`);
  await planIntoFolder();
  expect(await submit(checkout, "out")).toMatchObject({ id: partial.id, status: "approved" });
  const early = await checkout.plan("apply out/one.bin");
  expect(early).toMatchObject({ code: 1, stderr: expect.stringContaining("It comes after network") });
  const first = await checkout.plan("apply ../../out", "stacks/front");
  expect(first).toMatchObject({ code: 1, stderr: expect.stringMatching(/network +Applied.*front +Stale/s) });
  expect(await stateOf("front")).toContain("old.example.com");

  await planIntoFolder();
  await approve(await submit(checkout, "out"));
  const second = await checkout.plan("apply out");
  expect(second.code, second.stderr).toBe(0);
  expect(await stateOf("front")).toMatch(/^(?!.*old\.example).*new\.example\.com/);
  await expectOneComment(request, "Applied");
});

test("a closed pull request closes its set, and its approved plan is refused", async () => {
  const repository = await gitea.createRepository();
  const files = { "spare/main.tf": rootModule(bucket, "spare", 'resource "terraform_data" "spare" {}') };
  const checkout = checkoutOf(repository, files);
  const request = await repository.openPullRequest({ files });
  runFor(checkout, request);
  for (const line of ["init", "plan -out=tfplan"]) await checkout.tool("tofu", line, "spare");
  const set = await submit(checkout, ".");
  await approve(set);
  // A closed pull request gets no first comment.
  await expectOneComment(request, "Statehouse: Approved");
  await request.close();
  await expect.poll(async () => (await statehouse.api(`/change-sets/${set.id}`)).status).toBe("closed");
  expect(await checkout.plan("apply .")).toMatchObject({ code: 1, stderr: expect.stringContaining("closed") });
  await expectStatus(repository, request.head, "failure", "closed");
  await expectOneComment(request, "The pull request was closed");
});
