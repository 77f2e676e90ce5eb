import type { ReactNode } from "react";
import { DialogButton } from "../../components/dialog.tsx";
import { TextField } from "../../components/fields.tsx";
import type { Values } from "../../components/form.tsx";
import { useApp } from "../../current-app.ts";
import { formatInstant } from "../../format.ts";
import { EditRule } from "./edit-rule.tsx";
import { type Rule, type RuleList, useRuleApi } from "./rule-api.ts";

function describeNext({ enabled, nextAt }: Rule): string {
  if (nextAt) return `It next goes out on ${formatInstant(nextAt)}`;
  return enabled ? "It has ended" : "It is paused";
}

function SkipActions({ userId, rule }: { userId: string; rule: Rule }): ReactNode {
  const { api } = useApp();
  const { label, nextDate, skippedDates = [] } = rule;
  const path = "/users/:userId/reminders/:label/skip";
  const params = { userId, label };

  const skip = async (values: Values): Promise<string> => {
    const date = values.text("date");
    const { skippedDates } = await api.post(path, { params, body: { date } });
    return skippedDates.includes(date) ? `Skipped on ${date}` : `Nothing was skipped: it is not due on ${date}`;
  };

  return (
    <>
      {nextDate && (
        <DialogButton
          label="Skip"
          opener="quiet"
          title={`Skip ${label} on one day?`}
          submit="Skip it"
          onSubmit={skip}
          done={(message) => message}
        >
          <TextField
            label="Day"
            name="date"
            type="date"
            defaultValue={nextDate}
            hint="In the reminder's zone. On other days it goes out as usual."
          />
        </DialogButton>
      )}
      {skippedDates.length > 0 && (
        <DialogButton
          label="Undo skip"
          opener="quiet"
          title={`Stop skipping ${label}?`}
          submit="Undo"
          onSubmit={() => api.delete(path, { params })}
          done={describeNext}
        >
          <p>It is skipped on {skippedDates.join(", ").replaceAll("T", " at ")}.</p>
        </DialogButton>
      )}
    </>
  );
}

export function RuleActions({ list, rule }: { list: RuleList; rule: Rule }): ReactNode {
  const { canEdit } = useApp();
  const rules = useRuleApi(list);
  const { label, enabled } = rule;
  const verb = enabled ? "Pause" : "Resume";
  if (!canEdit) return null;
  return (
    <>
      <EditRule list={list} rule={rule} />
      {list.userId && <SkipActions userId={list.userId} rule={rule} />}
      <DialogButton
        label={verb}
        opener="quiet"
        title={`${verb} ${label}?`}
        submit={`${verb} the ${list.noun}`}
        onSubmit={() => rules.enable(label, !enabled)}
        done={describeNext}
      >
        <p>
          {enabled
            ? "Nothing goes out until it is resumed, and pushes that are waiting are dropped."
            : "It goes on from its next time. What it missed meanwhile is not sent."}
        </p>
      </DialogButton>
      <DialogButton
        label="Delete"
        opener="quiet"
        title={`Delete ${label}?`}
        submit={`Delete the ${list.noun}`}
        variant="danger"
        onSubmit={() => rules.remove(label)}
        done="Deleted"
      >
        <p>It stops at once, even if its next occurrence is already on the queue.</p>
      </DialogButton>
    </>
  );
}
