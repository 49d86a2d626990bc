#!/usr/bin/env node
import { createProgram } from "./program/program";
import { runProgram } from "./program/run";

await runProgram(createProgram());
