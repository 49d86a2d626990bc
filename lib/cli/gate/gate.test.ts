import { expect, test } from "vitest";
import { checkApplyOptions } from "./apply-options";
import { sourceDigest } from "./source-digest";
import { notRunCauseIn } from "./transcript";

test("options that leave the plan as it is are passed on, in either spelling", () => {
  const options = ["-auto-approve", "--no-color", "-input=false", "-parallelism", "5", "-var", "a=b", "-var=c=d\ne"];
  expect(() => checkApplyOptions(options)).not.toThrow();
});

test.each([
  ["-auto-approve -backup", "-backup cannot be passed"],
  ["-help", "-help cannot be passed"],
  ["-destroy", "-destroy cannot be passed"],
  ["-state-out=elsewhere", "-state-out cannot be passed"],
  ["-lock false", '"false" cannot be passed'],
  ["other.tfplan", '"other.tfplan" cannot be passed'],
  ["-auto-approve -var-file", "-var-file needs a value"],
  ["-parallelism -auto-approve", "-parallelism needs a value"],
  ["-lock-timeout=", "-lock-timeout needs a value"],
])("`%s` is refused", (options, complaint) => {
  expect(() => checkApplyOptions(options.split(" "))).toThrow(complaint);
});

const digestOf = (text: string) => sourceDigest({ "tfconfig/m-/main.tf": Buffer.from(text) });

test("comment lines, alignment, line endings and the order of files leave the source's digest alone", () => {
  expect(digestOf('# Why\r\n\r\nlocals {\r\n    // How\r\n    a   = "b"\r\n}')).toBe(
    digestOf('locals {\na = "b"\n}\n'),
  );
  const [a, b] = [{ "tfconfig/m-/a.tf": Buffer.from("a") }, { "tfconfig/m-db/b.tf": Buffer.from("b") }];
  expect(sourceDigest({ ...a, ...b, tfplan: Buffer.from("c") })).toBe(sourceDigest({ ...b, ...a }));
});

test.each([
  ['a = "x y"', 'a = "x  y"'],
  ['a = "x # y"', 'a = "x # z"'],
  ["a = <<E\n#!/bin/sh\nE", "a = <<E\n#!/bin/bash\nE"],
  ["a = <<E\nb: 1\nE", "a = <<E\n  b: 1\nE"],
  ["/*\n# */ a = 1", "/*\n# */ a = 2"],
])("%j and %j have different digests", (a, b) => {
  expect(digestOf(a)).not.toBe(digestOf(b));
});

test.each([
  ["\u001b[31m│\u001b[0m \u001b[1mError: \u001b[0mError acquiring the state lock\u001b[0m\n", "locked"],
  ['{"@level":"error","@message":"Error: Saved plan is stale"}', "stale"],
  ["\nError: local-exec provisioner error\n\nOutput:\nError: Error acquiring the state lock\n", undefined],
  ["\nError: Mismatch between input and plan variable value\n", "other-variables"],
  ["\nError: Can't change variable when applying a saved plan\n", "other-variables"],
  ["\nError: Error releasing the state lock\n", undefined],
  ["", undefined],
])("an apply that says %j never began: %s", (transcript, cause) => {
  expect(notRunCauseIn(transcript)).toBe(cause);
});
