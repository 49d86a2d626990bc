import { afterAll, beforeAll, expect, test } from "vitest";
import { findAll, writeStates } from "@/e2e/harness/estate";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { listUses } from "@/lib/insight/estate/inventory";
import { searchFilter } from "@/lib/insight/estate/links";
import { resource, stateOf } from "@/lib/insight/estate/testing";
import { viewVersion } from "@/lib/state/browse/version-page";
import { findDestinations } from "./jump";
import { search } from "./service";

const VPC = "vpc-0123456789abcdef0";

let t: TestRuntime;

beforeAll(async () => {
  t = await startRuntime();
  const users = Array.from({ length: 55 }, (_, n) => resource(`aws_subnet.s${n}`, { id: `s${n}`, vpc_id: VPC }));
  const host = (name: string, ip: string) => resource(`host.${name}`, { ip, team: "web" });
  const early = [resource("data.aws_vpc.v", { id: VPC }), resource("a_note.n", { text: `in ${VPC}` }), ...users];
  await writeStates(t, "a", stateOf({ lineage: "a" }, [...early, host("near", "10.20.10.61")]));
  await writeStates(t, "b", stateOf({ lineage: "b" }, [host("rule", "10.20.10.6/32")]));
  await writeStates(t, "c", stateOf({ lineage: "c" }, [host("moved", "10.20.10.6")]));
  await writeStates(t, "c", stateOf({ lineage: "c", serial: 2 }, [host("moved", "10.20.10.62")]));
  await writeStates(
    t,
    "z",
    stateOf({ lineage: "z" }, [resource("aws_vpc.main", { id: VPC }), host("it", "10.20.10.6")]),
  );
  const modules = ["net", 'net["b"]', "net.module.inner", "outer.module.net", "Net"];
  await writeStates(
    t,
    "modules",
    stateOf(
      { lineage: "m" },
      modules.map((path) => resource(`module.${path}.x.y`, {})),
    ),
  );
  await writeStates(t, "broken", stateOf({ lineage: "x" }, [resource("x.kept", { id: "lost-id" })]), Buffer.from("{"));
  await t.sync();
});

afterAll(() => t.close());

async function paged(q: string, history: boolean, limit: number) {
  const found = [];
  let cursor: string | undefined;
  do {
    const page = await search(t.admin, { q, limit, cursor, history });
    found.push(...page.items.map(({ address, rank }) => `${address} ${rank}`));
    cursor = page.next ?? undefined;
  } while (cursor);
  return found;
}

test.each([false, true])("an id's owner leads the first page, and nothing repeats (history: %s)", async (history) => {
  const found = await paged(VPC.toUpperCase(), history, 10);
  expect([found[0], found.at(-1)]).toEqual(["aws_vpc.main own", "a_note.n part"]);
  expect([found.length, new Set(found).size]).toEqual([58, 58]);
});

test.each(["10.20.10.6", "10.20.10.6 we", "web 10.20.10.6"])("%s ranks the address itself first", async (q) => {
  const found = (await paged(q, false, 1)).map((line) => line.split(" ")[0]);
  expect(found.indexOf("host.it")).toBeLessThan(found.indexOf("host.near"));
  expect(found.toSorted()).toEqual(["host.it", "host.moved", "host.near", "host.rule"]);
});

test("an IP address in a range comes before a longer one, and in history an earlier exact value counts", async () => {
  const rest = ["host.it whole", "host.rule some-whole", "host.near part"];
  expect(await paged("10.20.10.6", false, 1)).toEqual([...rest, "host.moved part"]);
  expect(await paged("10.20.10.6", true, 1)).toEqual(["host.moved whole", ...rest]);
});

test("the palette offers the best first, with the value that matched", async () => {
  expect((await findDestinations(t.admin, VPC)).resources[0]).toMatchObject({ label: "aws_vpc.main" });
  const { resources } = await findDestinations(t.admin, "10.20.10.6");
  expect(resources[0]).toMatchObject({ label: "host.it", match: { label: "ip", match: "10.20.10.6", after: "" } });
});

test("a hit in an app with an unreadable head says so, and opens the version that holds it", async () => {
  expect((await search(t.admin, { q: "lost-id", limit: 1 })).items).toMatchObject([{ headUnreadable: true }]);
  const { id, headId, stateId } = await t.app("broken.tfstate");
  const opened = async (query: string) => (await viewVersion(t.admin, id, new URLSearchParams(query))).version?.id;
  expect([await opened("resource=x.kept"), await opened("")]).toEqual([stateId, headId]);
});

test("each count in the inventory is the length of its list", async () => {
  const uses = (await listUses(t.admin)).filter(({ kind }) => kind !== "terraform");
  expect(uses).toContainEqual(expect.objectContaining({ name: "module.net", resources: 2 }));
  for (const { kind, name, app, resources } of uses)
    expect(await findAll(t, `${searchFilter(kind, `=${name}`)} is:managed app:${app.id}`), name).toHaveLength(
      resources,
    );
  expect(await findAll(t, "module:net")).toHaveLength(5);
});
