import { useInbox } from "@shirase/browser/react";
import { call, useAttempt } from "./requests.tsx";

/** The hook keeps the list live, in every tab. */
export function Inbox() {
  const { entries, unread, loaded, hasMore, problem, read, archive, loadMore } = useInbox();
  const [attempt, alert] = useAttempt();
  return (
    <section>
      <h2>Inbox{unread > 0 && ` (${unread} unread)`}</h2>
      {problem && <p role="alert">{problem.message}</p>}
      {alert}
      {loaded && entries.length === 0 && <small>Nothing here.</small>}
      <ul>
        {entries.map(({ id, title, body, readAt }) => (
          <li key={id} className="row">
            <span>
              {readAt ? title : <b>{title}</b>} <small>{body}</small>
            </span>
            <button type="button" onClick={() => attempt(readAt ? archive(id) : read(id))}>
              {readAt ? "Archive" : "Mark as read"}
            </button>
          </li>
        ))}
      </ul>
      <p>
        {hasMore && (
          <button type="button" onClick={() => attempt(loadMore())}>
            Show older
          </button>
        )}{" "}
        <button type="button" onClick={() => attempt(call("/sensor", { method: "POST" }))}>
          Let the fern dry out
        </button>
      </p>
    </section>
  );
}
