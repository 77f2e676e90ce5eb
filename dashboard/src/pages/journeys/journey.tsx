import type { Journey, JourneyDefinition } from "@shirase/contract/journeys";
import { READY_JOURNEYS } from "@shirase/contract/ready-journeys";
import { useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useGet } from "../../api/queries.ts";
import { Facts, Page } from "../../components/page.tsx";
import { Loaded, Notice } from "../../components/states.tsx";
import { AppLink, useApp, useAppNavigate } from "../../current-app.ts";
import { formatNumber, plural } from "../../format.ts";
import { JourneyActions } from "./actions.tsx";
import { Editor } from "./editor.tsx";
import { JourneyStatus } from "./journeys.tsx";

const REFRESH_MS = 5000;
const BLANK: JourneyDefinition = { trigger: { event: "" }, reentry: "afterExit", steps: [] };
const BACK = <AppLink to="./journeys">Journeys</AppLink>;

/** The counts follow the server. The fields do not, so that nothing moves under someone who is typing. */
function OpenJourney({ journey }: { journey: Journey }): ReactNode {
  const [opened, setOpened] = useState(journey);
  const { entered, active, completed, exited, overLimit } = journey.runs;
  const onEarlier = active - journey.counts.reduce((sum, { waiting }) => sum + waiting, 0);
  const facts = {
    Status: <JourneyStatus {...journey} />,
    Entered: formatNumber(entered),
    "In it now": formatNumber(active) + (onEarlier > 0 ? ` (${formatNumber(onEarlier)} in earlier versions)` : ""),
    Completed: formatNumber(completed),
    Exited: formatNumber(exited),
    Version: journey.version,
  };
  return (
    <>
      <section className="card journey-totals">
        <Facts facts={facts} />
      </section>
      {overLimit > 0 && (
        <Notice tone="warn">
          {plural(overLimit, "run")} did not start, since the plan had no room or the person had too many.
        </Notice>
      )}
      <Editor key={opened.version} initial={opened} stored={{ opened, now: journey }} onSaved={setOpened} />
    </>
  );
}

function StoredJourney({ label }: { label: string }): ReactNode {
  const { api, canEdit } = useApp();
  const query = useGet(api, "/journeys/:label", { params: { label }, poll: () => REFRESH_MS });
  return (
    <Page title={label} back={BACK} actions={canEdit && query.isSuccess && <JourneyActions journey={query.data} />}>
      {/* A journey that was cached before its last change would open as it no longer is. */}
      <Loaded query={query} keep>
        {(journey) => (query.isFetchedAfterMount || !query.isFetching ? <OpenJourney journey={journey} /> : null)}
      </Loaded>
    </Page>
  );
}

export function JourneyPage(): ReactNode {
  const { label, from = "" } = useSearch({ from: "/shell/apps/$appId/journeys/edit" });
  const navigate = useAppNavigate();
  if (label) return <StoredJourney key={label} label={label} />;
  const ready = Object.hasOwn(READY_JOURNEYS, from) ? READY_JOURNEYS[from] : undefined;
  const open = (saved: Journey): Promise<void> =>
    navigate({ to: "./journeys/edit", search: { label: saved.label }, replace: true, ignoreBlocker: true });
  return (
    <Page title={ready?.name ?? "New journey"} description={ready?.about} back={BACK}>
      <Editor key={from} initial={ready?.definition ?? BLANK} suggestedLabel={ready && from} onSaved={open} />
    </Page>
  );
}
