import type { PreviewInput, ReminderInput, RuleFields, Weekday } from "@shirase/contract/reminders";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Choices, TextField, ZoneField } from "../../components/fields.tsx";
import type { Fields } from "../../components/form.tsx";
import { useSettled } from "../../components/use-settled.ts";
import { useApp } from "../../current-app.ts";
import { formatInstant } from "../../format.ts";

const DAYS: Record<Weekday, string> = {
  mon: "Mon",
  tue: "Tue",
  wed: "Wed",
  thu: "Thu",
  fri: "Fri",
  sat: "Sat",
  sun: "Sun",
};

export function describeRecurrence({ time, days }: RuleFields): string {
  const named = days.map((day) => DAYS[day]).join(", ");
  const when = days.length === 7 ? "Every day" : named === "Mon, Tue, Wed, Thu, Fri" ? "Weekdays" : named;
  return `${when} at ${time}`;
}

export function readRecurrence(values: Fields): Pick<ReminderInput, "time" | "days" | "timezone"> {
  return { time: values.text("time"), days: values.all("days") as Weekday[], timezone: values.optional("timezone") };
}

export function NextOccurrences({ rule, zone }: { rule: ReturnType<typeof readRecurrence>; zone: string }): ReactNode {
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
    </output>
  );
}

export function RecurrenceFields({ initial }: { initial?: RuleFields }): ReactNode {
  return (
    <>
      <div className="pair">
        <TextField label="Time" name="time" type="time" defaultValue={initial?.time ?? "09:00"} />
        <ZoneField
          label="Time zone"
          name="timezone"
          optional
          placeholder="Each person's own"
          defaultValue={initial?.timezone ?? ""}
        />
      </div>
      <Choices label="Days" name="days" type="checkbox" options={DAYS} chosen={initial?.days ?? Object.keys(DAYS)} />
    </>
  );
}
