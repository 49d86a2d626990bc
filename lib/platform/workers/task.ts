import type { Hasher, MaskingRules } from "@/lib/core/secrets/model";

/** The second argument of every task. */
export interface TaskTools {
  hasher: Hasher;
  rules: MaskingRules;
}

/** A function that runs in a worker. Its input and result must be such as can be cloned. */
export interface Task<Input, Result> {
  name: string;
  work(input: Input, tools: TaskTools): Result;
}

type Work = (input: never, tools: TaskTools) => unknown;
type Tasks<Group extends Record<string, Work>> = {
  [Name in keyof Group]: Task<Parameters<Group[Name]>[0], ReturnType<Group[Name]>>;
};

/** A worker finds a task by its key here, since a bundler renames functions. */
export function defineTasks<Group extends Record<string, Work>>(group: Group): Tasks<Group> {
  return Object.fromEntries(Object.entries(group).map(([name, work]) => [name, { name, work }])) as Tasks<Group>;
}
