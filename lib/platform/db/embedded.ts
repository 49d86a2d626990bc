/** PGlite in a worker thread behind an ordinary `pg` pool, so that a long query never blocks requests' I/O. */

import { once } from "node:events";
import { join } from "node:path";
import { Duplex } from "node:stream";
import { MessageChannel, type MessagePort, Worker } from "node:worker_threads";
import type pg from "pg";
import type { EmbeddedFailure, EmbeddedRequest } from "./embedded-worker";
import { YieldingPool } from "./give-way";

/** After the thread fails, connections are given its cause for this long before another is started. */
const RESTART_PAUSE_MS = 1000;

/** As much of a socket as `pg` uses. */
class PortSocket extends Duplex {
  readonly #channel = new MessageChannel();
  readonly #handOver: (port: MessagePort) => Promise<void>;

  constructor(handOver: (port: MessagePort) => Promise<void>, lastFailure: () => Error | undefined) {
    super();
    this.#handOver = handOver;
    this.#channel.port1.on("message", (bytes: Uint8Array) => this.push(bytes));
    // A connection handed to a thread that is already failing gets no reply, so it is told the cause here.
    this.#channel.port1.on("close", () => setImmediate(() => this.destroy(lastFailure())));
  }

  connect(): void {
    this.#handOver(this.#channel.port2).then(
      () => this.emit("connect"),
      (error: Error) => this.destroy(error),
    );
  }

  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}
  override _read(): void {}

  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    // Copied, since posting a slice would clone the whole pooled buffer behind it.
    const bytes = new Uint8Array(Buffer.concat(chunks.map(({ chunk }) => chunk)));
    this.#channel.port1.postMessage(bytes, [bytes.buffer]);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#channel.port1.close();
    done(error);
  }
}

export async function openEmbedded(
  directory: string,
  distDirectory: string,
  onError: (error: Error) => void,
): Promise<{ pool: pg.Pool; stop: () => Promise<void> }> {
  let running: Promise<Worker> | undefined;
  let failure: Error | undefined;

  function start(): Promise<Worker> {
    failure = undefined;
    const worker = new Worker(join(distDirectory, "embedded-database.js"), { workerData: { directory }, execArgv: [] });
    return new Promise((resolve, reject) => {
      const fail = (error: Error): void => {
        failure = error;
        reject(error);
        running = Promise.reject(error);
        running.catch(() => {});
      };
      worker.on("message", (message: "ready" | EmbeddedFailure) => {
        if (message === "ready") resolve(worker);
        else fail(Object.assign(new Error(message.message), { code: message.code }));
      });
      worker.on("error", onError).on("error", fail);
      worker.once("exit", () => {
        setTimeout(() => {
          running = undefined;
        }, RESTART_PAUSE_MS).unref();
      });
    });
  }

  async function send(request: EmbeddedRequest): Promise<Worker> {
    running ??= start();
    const worker = await running;
    worker.postMessage(request, request === "close" ? [] : [request.connect]);
    return worker;
  }

  running = start();
  await running;
  const pool = new YieldingPool({
    stream: () =>
      new PortSocket(
        async (port) => void (await send({ connect: port })),
        () => failure,
      ),
    ssl: false,
    user: "postgres",
    max: 1,
    idleTimeoutMillis: 0,
    // Using the pool inside a transaction would wait for ever; this turns that into an error.
    connectionTimeoutMillis: 60_000,
  });
  pool.keepPlans();
  return {
    pool,
    async stop() {
      if (await running?.catch(() => undefined)) await once(await send("close"), "exit");
    },
  };
}
