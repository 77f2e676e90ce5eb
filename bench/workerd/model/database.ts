import type { Assumptions } from "../../rig/assumptions.ts";
import type { Clock } from "./clock.ts";

type Response = { meta?: D1Meta };

/** Every query passes through this method of workerd's sessions. The public `raw()` and `first()` drop `meta`. */
type Session = { _send(...args: unknown[]): Promise<Response | Response[]> };

export interface Thread {
  busy: number;
  db: D1Database;
}

/** Gives a real database one thread in virtual time. Calls take it in turn, each for as long as its rows need. */
export function modelThread(db: D1Database, clock: Clock, assumed: Assumptions): Thread {
  const session = db.withSession() as unknown as Session & D1Database;
  const send = session._send;
  const thread = { busy: 0, db: session };
  let freeAt = 0;
  let previous: Promise<unknown> = Promise.resolve();

  session._send = async (...args) => {
    await clock.wait(assumed.d1RoundTrip / 2);
    const running = previous.then(() => send.apply(session, args));
    previous = running.catch(() => undefined);
    const responses = await clock.standStill(running);

    const rows = (kind: "rows_read" | "rows_written"): number =>
      [responses].flat().reduce((sum, { meta }) => sum + (meta?.[kind] ?? 0), 0);
    const writing = rows("rows_written") > 0 ? assumed.d1Write + rows("rows_written") * assumed.d1RowWritten : 0;
    const time = assumed.d1Call + rows("rows_read") * assumed.d1RowRead + writing;
    thread.busy += time;
    freeAt = Math.max(freeAt, clock.now()) + time;
    await clock.wait(freeAt - clock.now() + assumed.d1RoundTrip / 2);
    return responses;
  };
  return thread;
}
