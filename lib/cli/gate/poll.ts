import { setTimeout as sleep } from "node:timers/promises";
import { ClientError } from "../support/client";
import { say } from "./output";

interface Poll<State> {
  ask(): Promise<State>;
  /** What is still awaited, or undefined once nothing is. */
  awaited(state: State): string | undefined;
  timeoutSeconds: number;
}

/** Gives the last answer. Once the server has answered, an outage does not end the wait. */
export async function pollUntilDecided<State>({ ask, awaited, timeoutSeconds }: Poll<State>): Promise<State> {
  const started = Date.now();
  const left = (): number => started + timeoutSeconds * 1000 - Date.now();
  let state = await ask();
  let lastSaid = "";
  let outage: string | undefined;
  while (awaited(state) !== undefined && left() > 0) {
    const news = outage ? `Still waiting. ${outage}` : `Waiting. ${awaited(state)}`;
    if (news !== lastSaid) say(news);
    lastSaid = news;
    await sleep(Math.max(0, Math.min(left(), Date.now() - started < 60_000 ? 1000 : 5000)));
    try {
      state = await ask();
      outage = undefined;
    } catch (error) {
      if (!(error instanceof ClientError && error.passing)) throw error;
      outage = error.message;
    }
  }
  return state;
}
