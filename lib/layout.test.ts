/** The rules of docs/reference/architecture.md that the compiler cannot hold. Type-only imports count, except for what a browser loads. */

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join } from "node:path/posix";
import { expect, test } from "vitest";
import { maskingFolders } from "@/scripts/source-digest.mjs";

const LAYERS = ["core", "platform", "access", "state", "review", "writes", "insight", "admin", "server", "cli"];
const ORDER = [...LAYERS.map((layer) => `lib/${layer}/`), "components/", "app/"];
const IMPORT =
  /^(?:import|export)( type)?\s(?:(?:[^;"/]|\/\/.*\n|\/\*.*?\*\/)*?\sfrom )?"([^"]+)"|\bimport\(\s*"([^"]+)"|^declare module "([^"]+)"/gm;

const root = join(import.meta.dirname, "..");
const texts = new Map(
  ["lib", "components", "app"]
    .flatMap((top) => readdirSync(join(root, top), { recursive: true }).map((path) => `${top}/${path}`))
    .filter((path) => /\.tsx?$/.test(path) && !/(\.test\.tsx?|\/testing\.ts)$/.test(path))
    .map((path) => [path, readFileSync(join(root, path), "utf8")]),
);
const files = [...texts.keys()];

/** A file of ours, or else the package's name. */
function resolve(from, name) {
  if (!/^(@\/|\.)/.test(name)) return name;
  const path = name.startsWith("@/") ? join(name.slice(2)) : join(dirname(from), name);
  return [".ts", ".tsx", "/index.ts", ""].map((end) => path + end).find((file) => existsSync(join(root, file)));
}

const imports = files.flatMap((from) =>
  [...texts.get(from)!.matchAll(IMPORT)].map(([, type, plain, dynamic, augmented]) => ({
    from,
    to: resolve(from, plain ?? dynamic ?? augmented),
    local: /^(@\/|\.)/.test(plain ?? dynamic ?? augmented),
    loads: !type && !augmented,
  })),
);
const ours = imports.filter(({ to }) => texts.has(to));
const listed = (found) => found.map(({ from, to }) => `${from} → ${to}`);
const rank = (file) => ORDER.findIndex((folder) => file.startsWith(folder));
const matching = (pattern) => files.filter((file) => pattern.test(texts.get(file)!));

/** The way to each node that can be reached from `starts`. */
function routesFrom(starts, edges) {
  const routes = new Map(starts.map((start) => [start, start]));
  for (const [node, route] of routes)
    for (const { from, to } of edges) if (from === node && !routes.has(to)) routes.set(to, `${route} → ${to}`);
  return routes;
}

test("no import escapes these rules, by naming a test's helper or a file that is not found", () => {
  const unchecked = imports.filter(({ local, to }) => local && !texts.has(to) && !/\.(css|json)$/.test(to));
  expect(listed(unchecked)).toEqual([]);
});

test("every file is in a layer, and imports no higher one", () => {
  expect(ours.length).toBeGreaterThan(files.length);
  expect(files.filter((file) => rank(file) < 0)).toEqual([]);
  expect(listed(ours.filter(({ from, to }) => rank(to) > rank(from)))).toEqual([]);
});

test.each([
  ["with their subfolders", (file) => dirname(file).split("/").slice(0, 3).join("/")],
  ["each by itself", dirname],
])("the folders of lib form no cycle, %s", (_, folderOf) => {
  const between = ours
    .filter(({ from, to }) => from.startsWith("lib/") && folderOf(from) !== folderOf(to))
    .map((cause) => ({ from: folderOf(cause.from), to: folderOf(cause.to), cause }));
  const edges = [...new Map(between.map((edge) => [`${edge.from} ${edge.to}`, edge])).values()];
  const onCycle = edges.filter(({ from, to }) => routesFrom([to], edges).has(from));
  expect(listed(onCycle.map(({ cause }) => cause))).toEqual([]);
});

test("core does no I/O and knows no React", () => {
  const pure = /^(lib\/core\/|(node:(buffer|crypto|util|zlib)|@exodus\/bytes\/.*|diff|fflate|yaml|zod)$)/;
  expect(listed(imports.filter(({ from, to }) => from.startsWith("lib/core/") && !pure.test(to)))).toEqual([]);
  const outsideWorld = /\b(process\.\w|console\.\w|fetch\()/;
  expect(matching(outsideWorld).filter((file) => file.startsWith("lib/core/"))).toEqual([]);
});

test("a browser loads no server code", () => {
  const clients = matching(/^"use client"/m);
  expect(clients).not.toEqual([]);
  const serverOnly =
    /^(next\/(headers|server)|(pg|pino|piscina|proper-lockfile|drizzle-orm|better-auth)(\/|$)|@aws-sdk\/|lib\/core\/secrets\/|lib\/platform\/(db|runtime|settings|workers)\/)/;
  const loading = imports.filter(({ loads }) => loads);
  const reached = [...routesFrom(clients, loading)].filter(([file]) => isBuiltin(file) || serverOnly.test(file));
  expect(reached.map(([, route]) => route)).toEqual([]);
});

test("raw values are opened only where masking and reveal live", () => {
  const openers = matching(/\bopenRaw\b/);
  expect(openers).not.toEqual([]);
  expect(
    openers.filter((file) => !/^lib\/(core\/secrets\/|state\/reveal\/|core\/terraform\/raw\.ts)/.test(file)),
  ).toEqual([]);
});

test("only a source knows its backend", () => {
  const inside = (file) => file.startsWith("lib/platform/storage/");
  const ofOneBackend = /^(lib\/platform\/storage\/(?!port\/)\w+\/|@aws-sdk\/|@azure\/)/;
  expect(listed(imports.filter(({ from, to }) => !inside(from) && ofOneBackend.test(to)))).toEqual([]);
  const conventions = /tflock|env:\\?\/|"env:"|"s3"|DynamoDB|"dynamodb"|lockTable/;
  expect(matching(conventions).filter((file) => !inside(file))).toEqual([]);
});

test("the digest that makes an upgrade mask again covers all that masking loads", () => {
  const masking = files.filter((file) => file.startsWith("lib/core/secrets/"));
  const loaded = [
    ...routesFrom(
      masking,
      ours.filter(({ loads }) => loads),
    ).keys(),
  ];
  expect(loaded.filter((file) => !maskingFolders.includes(dirname(file)))).toEqual([]);
});
