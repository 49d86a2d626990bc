// Installs one provider from conda-forge and asks it for its schema. Only the installation uses the network.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** An older one leaves actions out. */
const TERRAFORM = "terraform==1.15.5";

function run(command, args, cwd, variables) {
  const env = { ...process.env, ...variables };
  return execFileSync(command, args, { cwd, env, encoding: "utf8", maxBuffer: Infinity, stdio: "pipe" });
}

/** Into `folder`. Of all that is downloaded, only the channel's index stays in `work`. */
function install(spec, folder, work) {
  const packages = join(work, "packages");
  const where = ["--root-prefix", work, "--prefix", folder, "--override-channels", "--channel", "conda-forge"];
  run("micromamba", ["create", "--yes", "--quiet", "--no-deps", ...where, spec], work, { CONDA_PKGS_DIRS: packages });
  for (const entry of readdirSync(packages)) if (entry !== "cache") rmSync(join(packages, entry), { recursive: true });
}

/** Packages of different ages keep it in different folders. */
function providerIn(folder) {
  const program = readdirSync(folder, { recursive: true, withFileTypes: true }).find(
    (entry) => entry.isFile() && entry.name.startsWith("terraform-provider-") && !entry.name.endsWith(".json"),
  );
  if (!program) throw new Error("The package holds no provider.");
  return join(program.parentPath, program.name);
}

function askForSchema(cli, program, name, version, folder) {
  const mirror = join(folder, "mirror");
  const home = join(mirror, "registry.terraform.io/hashicorp", name, version, "linux_amd64");
  mkdirSync(home, { recursive: true });
  renameSync(program, join(home, `terraform-provider-${name}_v${version}`));
  const settings = join(folder, "cli.tfrc");
  writeFileSync(settings, `provider_installation {\n  filesystem_mirror { path = ${JSON.stringify(mirror)} }\n}\n`);
  const wanted = { [name]: { source: `registry.terraform.io/hashicorp/${name}`, version } };
  writeFileSync(join(folder, "main.tf.json"), JSON.stringify({ terraform: { required_providers: wanted } }));
  const offline = {
    TF_CLI_CONFIG_FILE: settings,
    TF_PLUGIN_CACHE_DIR: "",
    CHECKPOINT_DISABLE: "1",
    OTEL_TRACES_EXPORTER: "none",
  };
  run(cli, ["init", "-backend=false", "-input=false", "-no-color"], folder, offline);
  return run(cli, ["providers", "schema", "-json", "-no-color"], folder, offline);
}

/** The text that `providers schema -json` prints. */
export function schemaOf(name, version, work) {
  const [tool, folder] = [join(work, "terraform"), join(work, "provider")];
  if (!existsSync(tool)) install(TERRAFORM, tool, work);
  install(`terraform-provider-${name}==${version}`, folder, work);
  const schema = askForSchema(join(tool, "bin/terraform"), providerIn(folder), name, version, folder);
  rmSync(folder, { recursive: true });
  return schema;
}
