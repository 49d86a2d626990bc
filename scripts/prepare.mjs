// npm runs this for `pack`, `publish` and an install from git, which need a build, and for installs in the checkout.
import { realpathSync } from "node:fs";
import { join, sep } from "node:path";
import { root, runOrExit } from "./dependencies.mjs";
import { isBuilt } from "./source-digest.mjs";

const { INIT_CWD = root, npm_command = "", npm_config_global, npm_config_install_links } = process.env;
const inCheckout = (realpathSync(INIT_CWD) + sep).startsWith(realpathSync(root) + sep);
const onlyInstalling = inCheckout && npm_config_global !== "true" && /^(ci|install)/.test(npm_command);

// npm would link the command to its temporary clone, report success, and then delete the clone.
if (
  npm_config_global === "true" &&
  npm_config_install_links !== "true" &&
  /[\\/]_cacache[\\/]tmp[\\/]git-clone/.test(root)
) {
  console.error("To install globally from git, add --install-links. Without it npm would install no command.");
  process.exit(1);
}

// The build writes to standard error, since `npm pack` answers on standard output.
if (!onlyInstalling && !isBuilt()) runOrExit(process.execPath, [join(root, "scripts/build.mjs")], ["ignore", 2, 2]);
