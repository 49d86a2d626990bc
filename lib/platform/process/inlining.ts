/** At its default of 920, V8's optimiser takes a third of the processor time of a first sync, and never wins it back. */
export const LITTLE_INLINING = "--max-inlined-bytecode-size-cumulative=100";
