import { expect, test } from "vitest";
import { wordReplacer } from "./vocabulary";

test.each([
  ["shop-dev", "shop-*"],
  ["ShopDevRole", "Shop*Role"],
  ["device dev2", "device dev2"],
  ["café-dev", "café-*"],
  ["édev devé Devé", "édev devé Devé"],
])("a word stands whole in %s by the letters of any script", (text, replaced) => {
  expect(wordReplacer(["dev"])(text).replaceAll("\0env", "*")).toBe(replaced);
});
