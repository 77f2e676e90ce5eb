import type { PreviewInput, ReminderInput, RuleFields, Weekday } from "@shirase/contract/reminders";
import { type Repeat, toCalendar, toChoice } from "@shirase/contract/repeats";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Choices, SelectField, TextField, ZoneField } from "../../components/fields.tsx";
import type { Fields, Values } from "../../components/form.tsx";
import { useSettled } from "../../components/use-settled.ts";
import { useApp } from "../../current-app.ts";
import { formatInstant, toLocalInput } from "../../format.ts";

const DAYS: Record<Weekday, string> = {
  mon: "Mon",
  tue: "Tue",
  wed: "Wed",
  thu: "Thu",
  fri: "Fri",
  sat: "Sat",
  sun: "Sun",
};

const REPEATS: Record<Repeat, string> = {
  weekly: "Every week, on chosen days",
  days: "Every few days",
  weeks: "Every few weeks, on chosen days",
  monthly: "Every month, on the first date's day",
  lastDay: "On the last day of each month",
  other: "By a calendar rule (RRULE)",
};

type Recurrence = Pick<ReminderInput, "time" | "times" | "days" | "rrule" | "start" | "until" | "timezone">;

/** In parts whose fields only make sense together. */
function readParts(values: Fields): Record<string, Recurrence> {
  const [time, more] = [values.text("time"), values.list("times")];
  const [rule, start] = [values.text("rrule"), values.text("start")];
  const days = values.all("days") as Weekday[];
  const repeat = (values.optional("repeat") ?? "weekly") as Repeat;
  return {
    // The first time goes last, so that a fault's item number is that of the field of further times.
    clock: more.length > 0 ? { time: undefined, times: time ? [...more, time] : more } : { time, times: undefined },
    calendar: toCalendar({ repeat, every: rule, rrule: rule, days, start }),
    end: { until: values.optional("until") },
    zone: { timezone: values.optional("timezone") },
  };
}

export function readRecurrence(values: Fields): Recurrence {
  return Object.assign({}, ...Object.values(readParts(values)));
}

export function changedRecurrence(values: Values): Recurrence {
  return Object.assign({}, ...Object.values(values.changes(readParts)));
}

export function NextOccurrences({ rule, zone }: { rule: Recurrence; zone: string }): ReactNode {
  const { api } = useApp();
  const asked = useSettled(JSON.stringify({ ...rule, timezone: rule.timezone ?? zone, count: 3 }));
  const preview = useQuery({
    queryKey: [api.prefix, "preview", asked],
    queryFn: async () => {
      const body: PreviewInput = JSON.parse(asked);
      const { occurrences } = await api.post("/schedules/preview", { body });
      return { timezone: body.timezone, times: occurrences.map((at) => formatInstant(at, body.timezone)) };
    },
    placeholderData: keepPreviousData,
  });
  return (
    <output className="inset">
      <small>{preview.data ? `Next, in ${preview.data.timezone}` : "Next"}</small>
      {preview.error?.message ?? preview.data?.times.map((time) => <span key={time}>{time}</span>)}
      {!preview.error && preview.data?.times.length === 0 && "Never: it has ended."}
    </output>
  );
}

export function RecurrenceFields({ initial }: { initial?: RuleFields }): ReactNode {
  const stored = toChoice(initial ?? { days: Object.keys(DAYS) as Weekday[] });
  const [repeat, setRepeat] = useState(stored.repeat);
  const today = toLocalInput(new Date().toISOString()).slice(0, 10);
  return (
    <>
      <div className="pair">
        <TextField label="Time" name="time" type="time" defaultValue={initial?.time ?? "09:00"} />
        <TextField
          label="Also at"
          name="times"
          optional
          placeholder="13:00, 20:00"
          defaultValue={initial?.times?.slice(1).join(", ")}
        />
      </div>
      <div className="pair">
        <SelectField
          label="Repeats"
          name="repeat"
          options={REPEATS}
          defaultValue={stored.repeat}
          onInput={({ currentTarget }) => setRepeat(currentTarget.value as Repeat)}
        />
        <ZoneField
          label="Time zone"
          name="timezone"
          optional
          placeholder="Each person's own"
          defaultValue={initial?.timezone ?? ""}
        />
      </div>
      {(repeat === "days" || repeat === "weeks") && (
        <TextField label={`How many ${repeat} apart`} name="rrule" type="number" min={1} defaultValue={stored.every} />
      )}
      {repeat === "other" && (
        <TextField label="Rule" name="rrule" placeholder="FREQ=MONTHLY;BYDAY=-1FR" defaultValue={stored.rrule} />
      )}
      {(repeat === "weekly" || repeat === "weeks") && (
        <Choices label="Days" name="days" type="checkbox" options={DAYS} chosen={stored.days} />
      )}
      <div className="pair">
        <TextField
          key={String(repeat === "weekly")}
          label="First date"
          name="start"
          type="date"
          optional={repeat === "weekly"}
          hint={repeat === "monthly" && "A month that lacks this day is left out."}
          defaultValue={stored.start || (repeat === "weekly" ? "" : today)}
        />
        <TextField label="Last date" name="until" type="date" optional defaultValue={initial?.until} />
      </div>
    </>
  );
}
