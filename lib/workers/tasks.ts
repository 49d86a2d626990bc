/** Everything that `workers.run` can be asked for: functions of `(input, tools)` whose input and result can be cloned. */
export * from "@/lib/applies/tasks";
export * from "@/lib/backend/tasks";
export * from "@/lib/estate/tasks";
export * from "@/lib/masking/tasks";
export * from "@/lib/plans/tasks";
export * from "@/lib/reveal/tasks";
export * from "@/lib/rollback/tasks";
export * from "@/lib/sync/tasks";
export * from "@/lib/versions/tasks";
