import { sql } from "drizzle-orm";
import { withTitleOnly } from "../../content/message.ts";
import type { Statement } from "../../platform/commit.ts";
import { bare, rowsOf } from "../../platform/sql.ts";
import { batches } from "../store/schema.ts";
import type { Claim } from "./claim.ts";

/** Lower, and an ordinary paused user costs their batch a second write. */
const LARGE_CHARACTERS = 600;

/**
 * What was skipped or missed is given back, so no send pays for keeping its text. A text that has changed since the
 * claim stays, which is what keeps this from undoing an erasure.
 */
export function dropUnsentTexts({ batch, messages, deliveries }: Claim): Statement[] {
  if (!batch.messages) return [];
  const needed = new Set(
    deliveries.flatMap(({ outcome, message }) => (outcome === "skipped" || outcome === "missed" ? [] : message)),
  );
  const unsent = messages.flatMap((message, index) =>
    needed.has(index) || JSON.stringify([message.content, message.scopes]).length < LARGE_CHARACTERS
      ? []
      : { index, title: message.content.title, content: withTitleOnly(message).content },
  );
  if (unsent.length === 0) return [];
  return [
    sql`UPDATE ${batches} SET ${bare(batches.messages)} = (
      SELECT json_group_array(json(iif(unsent.value IS NULL, own.value,
        json_replace(own.value, '$.content', unsent.value -> 'content', '$.scopes', json('{}')))) ORDER BY own.key)
      FROM json_each(${batches.messages}) AS own LEFT JOIN ${rowsOf(unsent)} AS unsent
        ON unsent.value ->> 'index' = own.key AND unsent.value ->> 'title' = own.value ->> '$.content.title')
      WHERE ${batches.id} = ${batch.id}`,
  ];
}
