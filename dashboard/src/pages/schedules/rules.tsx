import { LIMITS } from "@shirase/contract/limits";
import type { Schedule } from "@shirase/contract/reminders";
import { type ReactNode, useCallback, useState } from "react";
import { fieldFault } from "../../api/client.ts";
import { useGet } from "../../api/queries.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { Checkbox, TextField } from "../../components/fields.tsx";
import type { Values } from "../../components/form.tsx";
import { Card, Time } from "../../components/page.tsx";
import { Empty } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { useApp } from "../../current-app.ts";
import { AudienceFields, describeTo, readTo } from "../compose/audience-fields.tsx";
import { CategoryField, LinkField, TranslationFields, WordingFields } from "../compose/wording-fields.tsx";
import { describeRecurrence, NextOccurrences, RecurrenceFields, readRecurrence, readRule } from "./recurrence.tsx";

/** A schedule is a reminder with an audience, so one list and one editor serve both. */
export interface RuleList {
  noun: "schedule" | "reminder";
  /** Whose reminders they are. */
  userId?: string;
  /** The zone to preview a rule in that has none. */
  zone: string;
}

function EditRule({ list, rule, taken = [] }: { list: RuleList; rule?: Schedule; taken?: string[] }): ReactNode {
  const { api } = useApp();
  const [recurrence, setRecurrence] = useState<ReturnType<typeof readRecurrence>>();
  const onValues = useCallback((values: Values) => setRecurrence(readRecurrence(values)), []);
  const hasAudience = list.noun === "schedule";

  const save = (values: Values): Promise<unknown> => {
    const label = rule?.label ?? values.text("label");
    // A browser takes "." and ".." in a URL for steps, and would ask another route.
    if (/^\.{0,2}$/.test(label)) throw fieldFault("label", "must be a name such as weekly-digest");
    if (taken.includes(label)) throw fieldFault("label", `there is a ${list.noun} with this label already`);
    const audience = hasAudience && {
      to: readTo(values, rule?.to),
      exceptUserIds: rule?.exceptUserIds,
      onlyLocales: rule?.onlyLocales,
    };
    const body = readRule(values, rule);
    return list.userId
      ? api.put("/users/:userId/reminders/:label", { params: { userId: list.userId, label }, body })
      : api.put("/schedules/:label", { params: { label }, body: { ...body, ...audience } });
  };

  return (
    <DialogButton
      label={rule ? "Change" : `New ${list.noun}`}
      opener={rule ? "quiet" : "plain"}
      title={rule ? `Change ${rule.label}` : `New ${list.noun}`}
      submit="Save"
      editing={Boolean(rule)}
      done="Saved"
      onSubmit={save}
      onValues={onValues}
    >
      {!rule && <TextField label="Label" name="label" hint="Its name in the API. Recipients do not see it." />}
      <RecurrenceFields initial={rule} />
      {recurrence && <NextOccurrences rule={recurrence} zone={list.zone} />}
      <WordingFields at="payload." initial={rule?.payload} />
      {hasAudience && <AudienceFields initial={rule?.to} />}
      <TranslationFields at="payload." initial={rule?.payload} />
      <details>
        <summary>More options</summary>
        <div className="stack">
          <LinkField name="payload.url" initial={rule?.payload.url} />
          <CategoryField initial={rule?.category} />
          <Checkbox
            label="Send during quiet hours too"
            name="bypassQuietHours"
            defaultChecked={rule?.bypassQuietHours}
          />
        </div>
      </details>
    </DialogButton>
  );
}

function RuleActions({ list, rule }: { list: RuleList; rule: Schedule }): ReactNode {
  const { api, canEdit } = useApp();
  const { label } = rule;
  const { userId } = list;
  if (!canEdit) return null;
  return (
    <>
      <EditRule list={list} rule={rule} />
      {userId && (
        <DialogButton
          label="Skip"
          opener="quiet"
          title={`Skip the next ${rule.label}?`}
          submit="Skip it"
          done="Skipped"
          onSubmit={() => api.post("/users/:userId/reminders/:label/skip", { params: { userId, label } })}
        >
          <p>The ones after it go out as usual.</p>
        </DialogButton>
      )}
      <DialogButton
        label="Delete"
        opener="quiet"
        title={`Delete ${rule.label}?`}
        submit={`Delete the ${list.noun}`}
        variant="danger"
        done="Deleted"
        onSubmit={() =>
          userId
            ? api.delete("/users/:userId/reminders/:label", { params: { userId, label } })
            : api.delete("/schedules/:label", { params: { label } })
        }
      >
        <p>It stops at once, even if its next occurrence is already on the queue.</p>
      </DialogButton>
    </>
  );
}

export function Rules({ title, description, ...list }: RuleList & { title: string; description: string }): ReactNode {
  const { api, canEdit } = useApp();
  // They all fit one page, and a new label has to be checked against every one.
  const query = useGet(api, list.userId ? "/users/:userId/reminders" : "/schedules", {
    params: { userId: list.userId ?? "" },
    query: { limit: LIMITS.schedulesPerApp },
  });
  const columns: Column<Schedule>[] = [
    {
      header: "Title",
      kind: "main",
      cell: ({ payload, label, to }) => (
        <>
          <strong>{payload.title}</strong>
          <small>{list.noun === "schedule" ? `${label} · ${describeTo(to)}` : label}</small>
        </>
      ),
    },
    {
      header: "Repeats",
      cell: (rule) => (
        <>
          {describeRecurrence(rule)}
          <small>{rule.timezone ?? "In their own zone"}</small>
        </>
      ),
    },
    { header: "Next", cell: ({ nextAt }) => <Time at={nextAt} /> },
    { header: "Actions", kind: "actions", cell: (rule) => <RuleActions list={list} rule={rule} /> },
  ];
  const taken = query.data?.data.map(({ label }) => label);
  return (
    <Card title={title} description={description} actions={canEdit && taken && <EditRule list={list} taken={taken} />}>
      <PagedTable
        label={title}
        pages={{ query }}
        columns={columns}
        rowKey={({ label }) => label}
        empty={<Empty title={`No ${list.noun}s`} />}
      />
    </Card>
  );
}
