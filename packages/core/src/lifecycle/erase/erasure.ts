import { ShiraseError } from "@shirase/contract/errors";
import type { SQL } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { beginErasure, type Hasher } from "../../audience/erased.ts";
import type { Message } from "../../content/message.ts";
import { commit, type Statement, type Transaction } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";

/**
 * One request's erasing, as many small transactions. Whatever leads to the data is removed after the data, so a request
 * that is repeated after a crash finds what is left.
 */
export interface Erasure {
  core: Core;
  appId: string;
  hash: Hasher;
  commit(statements: Statement[]): Promise<Transaction>;
  read<Row>(query: SQL<Row>): Promise<Row[]>;
  /** Repeats a transaction until none of its statements returns a row. */
  repeat(statements: Statement[]): Promise<void>;
}

export interface ErasedUser {
  id: string;
  hash: string;
}

/** An invocation may make 1,000 queries. */
const QUERIES_PER_REQUEST = 800;

export const ERASED_TEXT = { title: "(erased)", body: "(erased)" };
export const ERASED_MESSAGE = JSON.stringify({ content: ERASED_TEXT, ttl: 1, personal: true } satisfies Message);

export async function startErasure(core: Core, app: App): Promise<Erasure> {
  let queries = 0;
  function count(): void {
    if (++queries <= QUERIES_PER_REQUEST) return;
    const message = "There is more to erase than one request can. Repeat the request to erase the rest.";
    throw new ShiraseError("RATE_LIMITED", message, { retryAfter: 1 });
  }
  const erasure: Erasure = {
    core,
    appId: app.id,
    hash: await beginErasure(core, app.id),
    commit(statements) {
      count();
      return commit(core, statements);
    },
    read(query) {
      count();
      return core.db.all(query);
    },
    async repeat(statements) {
      for (let more = true; more; ) {
        const { rows } = await erasure.commit(statements);
        more = statements.some((statement) => (rows(statement) as unknown as object[]).length > 0);
      }
    },
  };
  return erasure;
}
