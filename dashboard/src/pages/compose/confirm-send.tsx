import { describeDuration } from "@shirase/contract/durations";
import type { WholeSend } from "@shirase/contract/notify";
import type { ReactNode } from "react";
import { Button } from "../../components/button.tsx";
import { Dialog } from "../../components/dialog.tsx";
import { Facts } from "../../components/page.tsx";
import { Notice } from "../../components/states.tsx";
import { describeTiming, plural } from "../../format.ts";
import { describeTo } from "./audience-fields.tsx";
import { FIRST_ZONE, hasPassedIn } from "./draft.ts";
import { describeExperiment } from "./experiment-fields.tsx";
import { ExperimentNotices } from "./experiment-notices.tsx";

export interface Question {
  draft: WholeSend;
  devices: number;
  answer: (confirmed: boolean) => void;
}

export function ConfirmSend({ draft, devices, answer }: Question): ReactNode {
  const later = draft.delay ? `In ${describeDuration(draft.delay)}` : describeTiming(draft);
  const verb = later ? "Schedule for" : "Send to";
  return (
    <Dialog
      title={`${verb} ${draft.push === false ? "the inbox, with no push" : plural(devices, "device")}?`}
      onClose={() => answer(false)}
    >
      <Facts
        facts={{
          Title: draft.title,
          Message: draft.body,
          Link: draft.url,
          Buttons: draft.actions?.map(({ title }) => title).join(", "),
          Audience: draft.endpoint ? "One device" : describeTo(draft.to),
          Except: draft.exceptUserIds && plural(draft.exceptUserIds.length, "user"),
          Languages: draft.onlyLocales?.join(", "),
          Inbox: draft.inbox ? "Each user gets an entry, with or without a device" : null,
          ...describeExperiment(draft),
          When: later ?? "Now. What has gone out cannot be taken back.",
        }}
      />
      <ExperimentNotices draft={draft} devices={devices} />
      {draft.localTime && hasPassedIn(FIRST_ZONE, draft.localTime) && (
        <Notice tone="warn">
          That time has passed in some zones. People there get it at once, or no push at all if it passed over an hour
          ago.
        </Notice>
      )}
      {/* Going back comes first, so that a held Enter key lands on it. */}
      <div className="row end">
        <Button onClick={() => answer(false)}>Go back</Button>
        {/* The second half of the double click that opened this dialog is no confirmation. */}
        <Button variant="primary" onClick={(event) => event.detail < 2 && answer(true)}>
          {later ? "Schedule" : "Send now"}
        </Button>
      </div>
    </Dialog>
  );
}
