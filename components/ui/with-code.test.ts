import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { withCode } from "./with-code";

const drawn = (message) => renderToStaticMarkup(withCode(message)).replace(/ class="[^"]*"/g, "");

test("a quoted command is set as code, and all else stays text", () => {
  expect(drawn("Run `a > b`, then `c`.")).toBe("Run <code>a &gt; b</code>, then <code>c</code>.");
  expect(drawn("A lone ` and <b>")).toBe("A lone ` and &lt;b&gt;");
});
