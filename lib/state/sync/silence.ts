/** A bucket that accepts connections and never answers would outlast every time-out and retry, for minutes. */
import { isStorageError, type Storage, StorageError } from "@/lib/platform/storage/port/storage";

/** A large listing may be slow, so after this long the bucket is asked something small, and again each time. */
const ASK_EVERY_MS = 4000;
const MOST_UNANSWERED = 3;

/** Trying again would only prolong the wait. */
export class SilenceError extends StorageError {
  constructor({ location }: Pick<Storage, "location">) {
    const seconds = (ASK_EVERY_MS * (MOST_UNANSWERED + 1)) / 1000;
    super("unavailable", `${location} has not answered for ${seconds} seconds. Check its server and the network.`);
  }
}

type Asked = Pick<Storage, "location" | "versioning">;

/** For reads only: one that is given up may still arrive. */
function unlessSilent<T>(storage: Asked, reading: Promise<T>): Promise<T> {
  let unanswered = 0;
  const heard = (): void => {
    unanswered = 0;
  };
  return new Promise((resolve, reject) => {
    const timer = setInterval(() => {
      if (unanswered++ < MOST_UNANSWERED)
        return void storage.versioning().then(heard, (error) => isStorageError(error, "unavailable") || heard());
      clearInterval(timer);
      reject(new SilenceError(storage));
    }, ASK_EVERY_MS).unref();
    reading.then(resolve, reject).finally(() => clearInterval(timer));
  });
}

/** The pages of a listing, or a SilenceError. */
export async function* whileAnswering<T>(storage: Asked, listing: AsyncIterable<T>): AsyncGenerator<T> {
  const pages = listing[Symbol.asyncIterator]();
  for (;;) {
    const page = await unlessSilent(storage, pages.next());
    if (page.done) return;
    yield page.value;
  }
}
