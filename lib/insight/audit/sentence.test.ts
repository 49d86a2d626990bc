import { expect, test } from "vitest";
import { loggedAppLabel } from "./sentence";

test.each([
  ["shop.tfstate", "shop"],
  ["shop/terraform.tfstate", "shop"],
  ["env:/staging/shop.tfstate", "shop (staging)"],
  ["spaces/staging/shop.tfstate", "spaces/staging/shop.tfstate"],
])("%s reads as %s, so that workspaces are told apart", (appKey, label) => {
  expect(loggedAppLabel({ appKey, appName: "shop" })).toBe(label);
});
