import { METER, NO_USAGE } from "../rig/usage.ts";

type Answer = { meta?: D1Meta };

/** Every query passes through this method of workerd's sessions. The public `raw()` and `first()` drop `meta`. */
type Session = { _send(...args: unknown[]): Promise<Answer | Answer[]> };

interface Env {
  DB: D1Database;
  /** The first release has none. */
  INBOX_HUBS?: DurableObjectNamespace;
  [binding: `${string}_QUEUE`]: Queue;
}

let usage = { ...NO_USAGE };
let paused = false;
const attached = new WeakSet<Env | Session>();

/** A binding keeps its own session private, so the meter goes into the class. */
function meterDatabases(db: D1Database): void {
  const sessions: Session = Object.getPrototypeOf(db.withSession());
  if (attached.has(sessions)) return;
  attached.add(sessions);
  const send = sessions._send;
  sessions._send = async function (...args) {
    const answers = await send.apply(this, args);
    usage.d1Calls++;
    if ([answers].flat().some(({ meta }) => meta?.rows_written)) usage.d1Writes++;
    for (const { meta } of [answers].flat()) {
      usage.rowsRead += meta?.rows_read ?? 0;
      usage.rowsWritten += meta?.rows_written ?? 0;
      usage.d1Milliseconds += meta?.duration ?? 0;
      usage.longestStatement = Math.max(usage.longestStatement, meta?.duration ?? 0);
    }
    return answers;
  };
}

function meterFirstDatabase(db: D1Database): void {
  const prepare = db.prepare.bind(db);
  db.prepare = (query) => {
    usage.firstDatabaseStatements++;
    return prepare(query);
  };
}

function meterQueue(queue: Queue): void {
  const [send, sendBatch] = [queue.send.bind(queue), queue.sendBatch.bind(queue)];
  queue.send = (...args) => {
    usage.queueOperations++;
    return send(...args);
  };
  queue.sendBatch = (messages, options) => {
    usage.queueOperations += [...messages].length;
    return sendBatch(messages, options);
  };
}

/** A stub is made for each call. */
function meterObjects(namespace: DurableObjectNamespace): void {
  const get = namespace.get.bind(namespace);
  namespace.get = (...args) => {
    usage.objectCalls++;
    return get(...args);
  };
}

function invoked(env: Env): Env {
  usage.invocations++;
  if (!attached.has(env)) {
    attached.add(env);
    meterDatabases(env.DB);
    meterFirstDatabase(env.DB);
    if (env.INBOX_HUBS) meterObjects(env.INBOX_HUBS);
    for (const [name, binding] of Object.entries(env)) if (name.endsWith("_QUEUE")) meterQueue(binding as Queue);
  }
  return env;
}

/** Answers with the usage since it was last asked. After `/pause` queue messages are dropped, until it is asked again. */
function report(url: string): Response {
  const response = Response.json(usage);
  usage = { ...NO_USAGE };
  paused = url === `${METER}/pause`;
  return response;
}

/** Goes around a built Worker, which runs unchanged. */
export function metered(worker: Required<ExportedHandler<Env>>): ExportedHandler<Env> {
  return {
    fetch: (request, env, context) =>
      request.url.startsWith(METER) ? report(request.url) : worker.fetch(request, invoked(env), context),
    scheduled: (controller, env, context) => worker.scheduled(controller, invoked(env), context),
    async queue(batch, env, context) {
      if (paused) return;
      usage.queueOperations += 2 * batch.messages.length;
      await worker.queue(batch, invoked(env), context);
    },
  };
}
