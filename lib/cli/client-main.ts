#!/usr/bin/env node
/** The one file that a runner downloads from its server. */
import { addDriftCommands } from "./program/drift";
import { addFileCommands } from "./program/files";
import { addPlanCommands } from "./program/plan";
import { newProgram, runProgram } from "./program/run";

const program = newProgram("The Statehouse client for CI. The server's own commands are in the full package.");
addPlanCommands(program);
addDriftCommands(program);
addFileCommands(program);
await runProgram(program);
