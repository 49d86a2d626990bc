import { describe, expect, test } from "vitest";
import { errorInOneLine, withoutMiddle } from "./bound-errors";
import { errorsInText, terragruntErrorIn } from "./read-errors";
import { Tracker } from "./tracker";

const PROVISIONER = `Error: local-exec provisioner error

  with module.db["a b"].terraform_data.bad,
  on db/main.tf line 13, in resource "terraform_data" "bad":
  13:   provisioner "local-exec" { command = "login source-literal" }

Error running command 'login --user someone --host db.example.com --password
hunter2': exit status 3. Output: Error: inner thing
  indented`;
const POSTCONDITION = `Error: Resource postcondition failed

  on main.tf line 20, in resource "terraform_data" "post":
  20:       condition = self.output == "source-literal" && (
  21:         var.pw != "")
    ├────────────────
    │ self.output is "source-literal"

Got something else.`;
const WARNING = "Warning: Deprecated\n\nNot an error.";
const TERRAGRUNT = "10:28:53.186 ERROR  error occurred:\n\n* Failed to execute\n  ╷\n  │ Error: Said again\n  ╵\n";

const boxed = (text) =>
  `\x1b[31m╷\x1b[0m\n${text.replace(/^/gm, "\x1b[31m│\x1b[0m \x1b[0m")}\n\x1b[31m╵\x1b[0m\x1b[0m\n`;
const bare = (text) => `\n${text}\n`;

describe("errors", () => {
  test.each([
    ["with colour", boxed],
    ["without colour", bare],
    ["with CRLF", (text) => bare(text).replaceAll("\n", "\r\n")],
  ])("are read %s, once each, and without the source", (_, draw) => {
    const errors = errorsInText(boxed(WARNING) + [PROVISIONER, WARNING, POSTCONDITION].map(draw).join("") + TERRAGRUNT);
    expect(errors).toEqual([
      {
        summary: "local-exec provisioner error",
        detail:
          "Error running command 'login --user someone --host db.example.com --password hunter2': exit status 3. Output: Error: inner thing\n  indented",
        address: 'module.db["a b"].terraform_data.bad',
        file: "db/main.tf",
        line: 13,
      },
      {
        summary: "Resource postcondition failed",
        detail: "Got something else.",
        address: "terraform_data.post",
        file: "main.tf",
        line: 20,
      },
    ]);
    expect(errorInOneLine({ ...errors[0], address: "a.b" })).toBe(
      "a.b: local-exec provisioner error: exit status 3. Output: Error: inner thing indented",
    );
  });

  test("a summary may have several lines, and an error no place", () => {
    const text =
      bare("Error: 2 problems:\n\n- one\n\n  with a.b,\n  on a.tf line 1, in x:\n   1: x\n") + bare("Error: Lost");
    expect(errorsInText(text)).toMatchObject([
      { summary: "2 problems:\n\n- one", address: "a.b" },
      { summary: "Lost" },
    ]);
  });

  test("Terragrunt's own is told when the tool has none", () => {
    const text = "10:28:53.186 INFO   Executing hook: x\n10:28:53.187 ERROR  Hook x failed:\nnope\nINFO[0000] A tip\n";
    expect([errorsInText(text), terragruntErrorIn(text)]).toEqual([
      [],
      [{ summary: "Terragrunt: Hook x failed:", detail: "nope" }],
    ]);
  });

  test("a long one keeps its start and end, and no part of a word", () => {
    const cut = withoutMiddle(`start ${"word ".repeat(1000)}end`, 100);
    expect(cut).toMatch(/^start( word)+\n…\n(word )+end$/);
    expect(cut.length).toBeLessThanOrEqual(100);
    expect(withoutMiddle("x".repeat(500), 100)).toBe("\n…\n");
  });
});

describe("progress", () => {
  const follow = (changes, ...lines) => {
    const tracker = new Tracker(
      changes.map(([address, actions, deposed]) => ({ address, actions: actions.split(","), deposed })),
    );
    for (const line of lines) tracker.read(line, 0);
    return tracker;
  };

  test("follows each change, and is not misled by a provisioner's output or an address with signs in it", () => {
    const odd = String.raw`a.b["x\": Creating..."]`;
    const tracker = follow(
      [
        [odd, "create"],
        ["a.slow", "update"],
        ["a.never", "create"],
        ["a.moved", "no-op"],
        ["data.a.b", "read"],
      ],
      `\x1b[0m\x1b[1m${odd}: Creation complete after 0s [id=1]\x1b[0m`,
      "a.slow: Modifying... [id=1]",
      "a.slow (local-exec): a.never: Creating...",
      "a.never (local-exec): Creating...",
      "data.a.b: Read complete after 0s",
    );
    tracker.read("a.slow: Still modifying... [id=1, 00m10s elapsed]", 10_000);
    expect(tracker.snapshot(12_000)).toEqual({ states: "drw-d", running: [{ change: 1, seconds: 12 }] });
    expect(tracker.snapshot(60_000)).toEqual({ states: "duw-d", running: [] });
  });

  test("a replacement is done only after both of its actions, whatever key its old object gets", () => {
    const tracker = follow(
      [
        ["a.x", "delete,create"],
        ["a.y", "create,delete"],
        ["a.y", "delete", "0000aaaa"],
        ["a.z", "delete,create"],
      ],
      "a.x: Destruction complete after 0s",
      "a.z: Destruction complete after 0s",
      "a.z: Creating...",
      "a.y: Creation complete after 0s",
      "a.y (deposed object 1111bbbb): Destruction complete after 0s",
    );
    expect(tracker.place({ summary: "No", address: "a.z" }).change).toBe(3);
    expect(tracker.snapshot(0).states).toBe("hdwx");
  });

  test("an error that names only a block is put on a change if just one fits, and undoes nothing", () => {
    const tracker = follow(
      [
        ["module.m.a.one[0]", "create"],
        ["a.two[0]", "create"],
        ["a.two[1]", "create"],
      ],
      "module.m.a.one[0]: Creation complete after 0s",
    );
    expect(["a.one", "a.two"].map((address) => tracker.place({ summary: "No", address }).change)).toEqual([
      0,
      undefined,
    ]);
    expect(tracker.snapshot(0).states).toBe("dww");
  });

  test("-json tells of a failure at once, and gives the errors", () => {
    const line = (message, rest) => JSON.stringify({ "@level": "info", "@message": message, ...rest });
    const diagnostic = { severity: "error", summary: "No", detail: "", address: "a.b", snippet: { code: "literal" } };
    const tracker = follow(
      [["a.b", "create"]],
      line("a.b: Creation errored after 0s"),
      line("Error: No", { diagnostic }),
    );
    expect([tracker.snapshot(0).states, tracker.errors]).toEqual(["f", [{ summary: "No", address: "a.b" }]]);
  });

  test("nothing is claimed of a tool that names no resource", () => {
    expect(follow([["a.b", "create"]], "Apply complete!", "constructor: toString...").snapshot(0)).toBeUndefined();
  });
});
