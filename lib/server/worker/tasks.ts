/** Everything that `workers.run` can be asked for: functions of `(input, tools)` whose input and result can be cloned. */

export * from "@/lib/insight/estate/tasks";
export * from "@/lib/review/attribution/tasks";
export * from "@/lib/review/plans/tasks";
export * from "@/lib/state/apps/tasks";
export * from "@/lib/state/masking/tasks";
export * from "@/lib/state/reveal/tasks";
export * from "@/lib/state/sync/tasks";
export * from "@/lib/writes/backend/tasks";
export * from "@/lib/writes/rollback/tasks";
