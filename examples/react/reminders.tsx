import type { Reminder } from "@shirase/browser";
import { useShirase } from "@shirase/browser/react";
import { useEffect, useState } from "react";
import { useAttempt } from "./requests.tsx";

/** Shirase stores and sends these, so the app's server has no part in them. */
export function Reminders() {
  const me = useShirase()?.me;
  const [reminders, setReminders] = useState<Reminder[]>();
  const [attempt, alert] = useAttempt();
  useEffect(() => me && attempt(me.reminders.list().then(setReminders)), [me, attempt]);
  if (!me) return null;

  const change = (work: Promise<unknown>) => attempt(work.then(me.reminders.list).then(setReminders));

  const add = async (form: FormData) => {
    const plant = `${form.get("plant")}`.trim();
    // With no subscribed device to go by, the time would be in the app's zone.
    await me.update({ timezone: Intl.DateTimeFormat().resolvedOptions().timeZone });
    // The plant is the label, so saving it again changes its time.
    await me.reminders.set(plant, {
      time: `${form.get("time")}`,
      inbox: true,
      payload: {
        title: `Water the ${plant}`,
        body: "A little is enough.",
        actions: [{ action: "snooze", title: "In ten minutes", seconds: 600 }],
      },
    });
  };

  return (
    <section>
      <h2>Daily reminders</h2>
      {alert}
      {reminders?.length === 0 && <small>You have no reminders.</small>}
      <ul>
        {reminders?.map(({ label, payload, time, skippedDates }) => (
          <li key={label} className="row">
            <span>
              {payload.title}
              <small>
                At {time}
                {skippedDates.length > 0 && `, but not on ${skippedDates.join(", ")}`}
              </small>
            </span>
            <button type="button" onClick={() => change(me.reminders.skip(label))}>
              Skip once
            </button>
            <button type="button" onClick={() => change(me.reminders.delete(label))}>
              Delete
            </button>
          </li>
        ))}
      </ul>
      <form className="card" action={(form) => change(add(form))}>
        <label>
          Plant <input name="plant" required maxLength={40} placeholder="basil" />
        </label>
        <label>
          Time <input name="time" type="time" required defaultValue="09:00" />
        </label>
        <button type="submit" className="primary">
          Remind me
        </button>
      </form>
    </section>
  );
}
