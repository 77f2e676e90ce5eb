import type { Translation } from "@shirase/contract/content";
import type { NotificationDetail, Payload } from "@shirase/contract/notify";
import type { ReactNode } from "react";
import { CopyBlock } from "../../components/copy.tsx";
import { languageName } from "../../components/language-field.tsx";
import { Card, Facts } from "../../components/page.tsx";
import { capitalize, describeTiming, formatInstant, formatNumber, plural } from "../../format.ts";
import { describeExperiment } from "../compose/experiment-fields.tsx";
import { describeActor } from "../team/describe-actor.ts";
import { StatusBadge } from "./status.tsx";

export function Details({ notification }: { notification: NotificationDetail }): ReactNode {
  const { id, body, url, payload, collected, audience, sentBy, inbox, createdAt, finishedAt } = notification;
  const overLimit = inbox.overLimit > 0 ? `; ${formatNumber(inbox.overLimit)} did not fit the monthly allowance` : "";
  return (
    <Card
      title="Details"
      actions={
        <output>
          <StatusBadge {...notification} />
        </output>
      }
    >
      <Facts
        facts={{
          Title: payload?.digest && !collected ? <span dir="auto">{payload.title}</span> : null,
          Message: body && <span dir="auto">{body}</span>,
          Link: url,
          Template: payload?.template,
          Personalised: payload?.vars && !collected ? "Each recipient gets this text filled in for them" : null,
          Audience: capitalize(audience),
          "Sent by": sentBy && describeActor(sentBy),
          Category: payload?.category,
          Inbox: inbox.stored + inbox.overLimit > 0 ? plural(inbox.stored, "entry", "entries") + overLimit : null,
          Push: payload?.push === false ? "None: it is for the inbox only" : null,
          ...describeExperiment({ ...payload, variants: undefined }),
          "Scheduled for": describeTiming(notification),
          Created: formatInstant(createdAt),
          Finished: finishedAt && formatInstant(finishedAt),
          Id: <code>{id}</code>,
        }}
      />
      {payload && (
        <details>
          <summary>The whole payload</summary>
          <CopyBlock label="the payload" text={JSON.stringify(payload, null, 2)} />
        </details>
      )}
    </Card>
  );
}

function Translated({ title, body, url }: Translation): ReactNode {
  return (
    <div className="stack tight">
      <strong dir="auto">{title}</strong>
      <span dir="auto">{body}</span>
      {url && <small>{url}</small>}
    </div>
  );
}

export function Translations({ locales = {} }: Pick<Payload, "locales">): ReactNode {
  const facts = Object.entries(locales).map(([tag, text]) => [languageName(tag), <Translated key={tag} {...text} />]);
  if (facts.length === 0) return null;
  return (
    <Card title="Other languages">
      <Facts facts={Object.fromEntries(facts)} />
    </Card>
  );
}
