import { expect, test } from "vitest";
import { csvResponse } from "./csv";

test("text that a spreadsheet would run is made inert, and numbers are left alone", async () => {
  const formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1"];
  const response = csvResponse("a.csv", ["x"], [formulas, [-3, true, null, 'a "b",\n;=c']]);
  const inert = formulas.map((text) => `"'${text}"`).join(",");
  expect(await response.text()).toBe(`x\r\n${inert}\r\n-3,true,,"a ""b"",\n;=c"\r\n`);
});

test("a file's name cannot break out of its header", () => {
  const { headers } = csvResponse('a"\r\nb/é.csv', ["x"], []);
  expect(headers.get("content-disposition")).toBe('attachment; filename="a_b_.csv"');
});

test("rows are read only as the client asks for them, and no more once it leaves", async () => {
  let closed = false;
  function* endless() {
    try {
      for (;;) yield ["row"];
    } finally {
      closed = true;
    }
  }
  const reader = csvResponse("a.csv", ["x"], endless()).body!.getReader();
  expect((await reader.read()).done).toBe(false);
  await reader.cancel();
  expect(closed).toBe(true);
});

test("a failure part-way fails the download", async () => {
  function* failing() {
    yield ["row"];
    throw new Error("lost");
  }
  await expect(csvResponse("a.csv", ["x"], failing()).text()).rejects.toThrow("lost");
});
