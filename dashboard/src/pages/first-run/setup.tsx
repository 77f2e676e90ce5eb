import type { ApiKey } from "@shirase/contract/apps";
import { LIMITS } from "@shirase/contract/limits";
import type { Subscription } from "@shirase/contract/subscriptions";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries.ts";
import { CopyBlock } from "../../components/copy.tsx";
import { Form } from "../../components/form.tsx";
import { Card, Page, Time } from "../../components/page.tsx";
import { Loaded, Notice } from "../../components/states.tsx";
import { AppLink, useApp, useAppNavigate } from "../../current-app.ts";
import { SERVICE_NAMES } from "../../format.ts";
import { useSend } from "../compose/use-send.ts";
import { FeedOffer } from "./feed-offer.tsx";
import { WelcomeOffer } from "./welcome-offer.tsx";

/** With more subscribers than this, the newest is probably a visitor, who should get no test. */
const OWN_DEVICES = 5;

function Snippet({ keys }: { keys: ApiKey[] }): ReactNode {
  const publicKey = keys.find(({ scope }) => scope === "subscribe_only");
  if (!publicKey) {
    return (
      <Notice tone="warn">
        This app has no public key. Create one under <AppLink to="./keys">API keys</AppLink>.
      </Notice>
    );
  }
  const script = `<script src="${location.origin}/shirase.js" data-key="${publicKey.hint}" defer></script>`;
  return <CopyBlock label="the snippet" text={`${script}\n<shirase-subscribe></shirase-subscribe>`} />;
}

function FirstTest({ device }: { device: Subscription }): ReactNode {
  const { app, canEdit } = useApp();
  const send = useSend();
  const navigate = useAppNavigate();
  const sendTest = async (): Promise<void> => {
    const { id } = await send({
      title: app.name,
      body: "This is a test. Notifications work.",
      endpoint: device.endpoint,
    });
    await navigate({ to: "./notifications/$notificationId", params: { notificationId: id } });
  };
  return (
    <>
      <Notice tone="good">
        The newest subscriber arrived <Time at={device.createdAt} />: {SERVICE_NAMES[device.service]},{" "}
        {device.userId ?? device.id}.
      </Notice>
      <Form submit="Send it a test" onSubmit={sendTest} readOnly={!canEdit} />
    </>
  );
}

export function SetupPage(): ReactNode {
  const { app, api } = useApp();
  const keys = useGet(api, "/keys", { query: { limit: LIMITS.keysPerApp } });
  const newest = useGet(api, "/subscriptions", {
    query: { status: "active", limit: OWN_DEVICES },
    poll: ({ nextCursor }) => (nextCursor ? false : 2000),
  });
  const curl = [
    `curl ${location.origin}/api/v1/notify`,
    `-H "Authorization: Bearer $SHIRASE_API_KEY"`,
    `-H "Content-Type: application/json"`,
    `-d '{"title": "Hello", "body": "Sent from my server"}'`,
  ];
  const live = (
    <Notice tone="good">
      Your site has subscribers. Send a test to your own device from <AppLink to="./compose">Compose</AppLink>.
    </Notice>
  );
  const waiting = (
    <p role="status" className="row muted">
      <span className="pulse" /> Waiting for the first subscriber…
    </p>
  );
  return (
    <Page title="Set up" description={`Three steps to the first notification from ${app.name}.`}>
      <div className="stack narrow">
        <Card
          title="1. Add the snippet to your page"
          description="It shows a subscribe button. The key in it is public, and can only subscribe."
        >
          <Loaded query={keys}>{({ data }) => <Snippet keys={data} />}</Loaded>
        </Card>
        <Card
          title="2. Host the service worker"
          description={`Save this line so that it is served at ${new URL("/shirase-sw.js", app.siteUrl)}.`}
        >
          <CopyBlock label="the service worker" text={`importScripts("${location.origin}/shirase-sw.js");`} />
          <small>
            A service worker that your site already has stays in place. To host this one elsewhere on the site, name it
            in the snippet: <code>data-worker="/blog/shirase-sw.js"</code>
          </small>
        </Card>
        <Card
          title="3. Subscribe, and send a test"
          description={
            <>
              Open{" "}
              <a href={app.siteUrl} target="_blank" rel="noreferrer">
                your site
              </a>
              , press the button and allow notifications.
            </>
          }
        >
          <Loaded query={newest}>
            {({ data: [device], nextCursor }) => (nextCursor ? live : device ? <FirstTest device={device} /> : waiting)}
          </Loaded>
        </Card>
        <WelcomeOffer />
        <FeedOffer />
        <Card
          title="Then send from your server"
          description={
            <>
              This reaches every subscriber. It needs a secret key, from <AppLink to="./keys">API keys</AppLink>. The{" "}
              <a href="/reference">API reference</a> has every field.
            </>
          }
        >
          <CopyBlock label="the command" text={curl.join(" \\\n  ")} />
        </Card>
      </div>
    </Page>
  );
}
