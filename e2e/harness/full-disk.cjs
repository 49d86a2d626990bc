// Preloaded into a server under test: its writes to files fail as on a full disk while the file FULL_DISK_FLAG exists.
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");

const { writeSync } = fs;
fs.writeSync = (descriptor, ...rest) => {
  if (fs.existsSync(process.env.FULL_DISK_FLAG) && fs.fstatSync(descriptor).isFile()) {
    throw Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC", errno: -28 });
  }
  return writeSync(descriptor, ...rest);
};
syncBuiltinESMExports();
