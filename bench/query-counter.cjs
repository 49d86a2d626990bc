// Loaded into a server with --require. Notes the statements that each request sends, and lists the last page's at /_queries.
const { AsyncLocalStorage } = require("node:async_hooks");
const { Server } = require("node:http");

const current = new AsyncLocalStorage();
const watched = new WeakSet();
let last = [];

function noting(target) {
  return (statement, ...rest) => {
    current.getStore()?.push(statement.text ?? statement);
    return target(statement, ...rest);
  };
}

function watch(pool) {
  watched.add(pool);
  pool.query = noting(pool.query.bind(pool));
  const connect = pool.connect.bind(pool);
  // With a callback it serves `pool.query`. Without one it serves a transaction.
  pool.connect = (callback) =>
    callback
      ? connect(callback)
      : connect().then((client) => ({ query: noting(client.query.bind(client)), release: client.release }));
}

const { emit } = Server.prototype;
Server.prototype.emit = function (event, ...details) {
  const [request, response] = details;
  const pool = globalThis.statehouse?.pool;
  if (event !== "request" || !pool) return emit.call(this, event, ...details);
  if (request.url === "/_queries") return Boolean(response.end(JSON.stringify(last)));
  if (!watched.has(pool)) watch(pool);
  last = [];
  return current.run(last, () => emit.call(this, event, ...details));
};
