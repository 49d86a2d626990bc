import { execFileSync, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { BIN } from "@/e2e/harness/statehouse";
import { tempDir } from "@/e2e/harness/tools";
import { stateHistory } from "./generate";
import { median, megabytes, report, time, timed, times } from "./measure";

const PRINT_PEAK = "data:text/javascript,process.on('exit',()=>console.error('peak '+process.resourceUsage().maxRSS))";

test("statehouse diff beside jq and diff", async () => {
  const cwd = tempDir("pair");
  const states = [...stateHistory("pair", { instances: 10_000, versions: 2, changes: 100 })];
  for (const [index, state] of states.entries()) writeFileSync(join(cwd, `${index}.tfstate`), state);
  const args = [BIN, "diff", "0.tfstate", "1.tfstate"];
  const [ours, theirs]: [number[], number[]] = [[], []];
  for (let round = 0; round < 5; round++) {
    ours.push(await timed(() => execFileSync(process.execPath, args, { cwd })));
    theirs.push(
      await timed(() =>
        execFileSync("sh", ["-c", "jq -S . 0.tfstate > a && jq -S . 1.tfstate > b && ! diff a b"], { cwd }),
      ),
    );
  }
  const { stdout, stderr } = spawnSync(process.execPath, ["--import", PRINT_PEAK, ...args, "--json"], {
    cwd,
    encoding: "utf8",
  });
  expect(JSON.parse(stdout).changes).toHaveLength(100);

  const work = `\`statehouse diff\`, two ${megabytes(states[0]?.length ?? 0)} states of 10,000 instances`;
  const ratio = median(theirs) / median(ours);
  report({
    work,
    measured: `${time(median(ours))}; \`jq -S\` and \`diff\` ${time(median(theirs))}: ${times(ratio)} as fast`,
    target: "4× as fast",
    met: ratio >= 4,
  });
  const peak = Number(/peak (\d+)/.exec(stderr)?.[1]) * 1024;
  report({ work: "The same, peak memory", measured: megabytes(peak), target: "under 500 MB", met: peak < 500e6 });
});
