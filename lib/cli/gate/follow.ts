/** Reads the copy of the tool's output while it runs, and reports progress. Nothing here can hold the apply up. */
import { createReadStream } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import type { ProgressReport, Step } from "@/lib/core/applies/model";
import { Tracker } from "@/lib/core/applies/tracker";

const EVERY_MS = 1000;

export interface Followed {
  tracker: Tracker;
  /** For the report of the outcome. */
  lastReport(): ProgressReport | undefined;
}

interface Following {
  file: string;
  /** Called once, after the tool has started. */
  changes(): Promise<Step[]>;
  send(report: ProgressReport): Promise<unknown>;
  everyMs?: number;
}

/** Gives the function to call once the file is whole. That gives nothing if the plan or the file could not be read. */
export function follow({ file, changes, send, everyMs = EVERY_MS }: Following): () => Promise<Followed | undefined> {
  const decoder = new StringDecoder();
  let tracker: Tracker | undefined;
  let [offset, unfinished, sequence, sent] = [0, "", 0, ""];
  let [sending, stopped, broken] = [false, false, false];

  async function catchUp(): Promise<Tracker> {
    tracker ??= new Tracker(await changes());
    for await (const chunk of createReadStream(file, { start: offset }) as AsyncIterable<Buffer>) {
      offset += chunk.length;
      const [first = "", ...others] = decoder.write(chunk).split("\n");
      const lines = [unfinished + first, ...others];
      unfinished = lines.pop() ?? "";
      for (const line of lines) tracker.read(line, Date.now());
    }
    return tracker;
  }

  /** Each report is whole, so one that is lost needs no repair. */
  function report(current: Tracker): void {
    const snapshot = current.snapshot(Date.now());
    if (!snapshot || snapshot.states === sent || sending || stopped) return;
    sending = true;
    send({ ...snapshot, sequence: ++sequence })
      .then(() => {
        sent = snapshot.states;
      })
      .catch(() => {})
      .finally(() => {
        sending = false;
      });
  }

  let reading: Promise<void> | undefined;
  const timer = setInterval(() => {
    reading ??= catchUp()
      .then(report, () => {
        broken = !tracker;
        if (broken) clearInterval(timer);
      })
      .finally(() => {
        reading = undefined;
      });
  }, everyMs);

  return async () => {
    stopped = true;
    clearInterval(timer);
    await reading;
    const last = broken ? undefined : await catchUp().catch(() => undefined);
    return (
      last && {
        tracker: last,
        lastReport() {
          const snapshot = last.snapshot(Date.now());
          return snapshot && { ...snapshot, sequence: sequence + 1 };
        },
      }
    );
  };
}
