/** The `backend` block that people copy to keep state through Statehouse. */
import { BACKEND_PATH, backendBlock, quote } from "@/lib/core/terraform/backend-block";

function backendAddress(url: string, name: string): string {
  return url + BACKEND_PATH + name.split("/").map(encodeURIComponent).join("/").replaceAll("%3A", ":");
}

/** The token stays out of the block, and so out of saved plans: it goes in TF_HTTP_PASSWORD. */
export function httpBlock(url: string, name: string): string {
  const address = quote(backendAddress(url, name));
  return backendBlock("http", [
    ["address", address],
    ["lock_address", address],
    ["unlock_address", address],
    // Without a user name, neither CLI sends the password.
    ["username", quote("statehouse")],
  ]);
}
