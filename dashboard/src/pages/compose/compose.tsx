import { useQuery } from "@tanstack/react-query";
import { useLocation, useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { Page } from "../../components/page.tsx";
import { Loaded, Notice } from "../../components/states.tsx";
import { useApp } from "../../current-app.ts";
import { ComposeForm } from "./compose-form.tsx";
import { withoutContent } from "./draft.ts";
import { blankOpening, type ComposeSearch, copyOf, loadOpening, type Opening } from "./opening.ts";
import { useDraftList } from "./starting-points.tsx";
import { useStoredDraft } from "./use-stored-draft.ts";

function Composer({ opening }: { opening: Opening }): ReactNode {
  const stored = useStoredDraft(opening.stored);
  // The fields hold their own text, so a template is put in by making the form anew.
  const [{ initial, round }, setStart] = useState({ initial: opening.send, round: 0 });
  return (
    <ComposeForm
      key={round}
      initial={initial}
      isStored={round === 0 && opening.stored !== undefined}
      stored={stored}
      onTemplate={(payload, draft) =>
        setStart({ initial: { ...withoutContent(draft), ...copyOf(payload) }, round: round + 1 })
      }
    />
  );
}

/** It keeps to the address that it was opened with, since saving a draft rewrites that. */
function Opened(props: { search: ComposeSearch }): ReactNode {
  const { api } = useApp();
  const [search] = useState(props.search);
  const blank = !(search.draft || search.duplicate || search.template);
  const query = useQuery({
    queryKey: [api.prefix, "opening", search],
    queryFn: () => loadOpening(api, search),
    initialData: blank ? blankOpening(search) : undefined,
    staleTime: "static",
    gcTime: 0,
  });
  const drafts = useDraftList();
  return (
    <Page title="Compose" actions={drafts.button}>
      {drafts.list}
      <Loaded query={query}>{(opening) => <Composer opening={opening} />}</Loaded>
    </Page>
  );
}

export function ComposePage(): ReactNode {
  const search = useSearch({ from: "/shell/apps/$appId/compose" });
  const { pathname, state } = useLocation();
  const [visit, setVisit] = useState({ pathname, index: state.__TSR_index });
  // The location leads the page, which stays on screen while the next one loads.
  if (pathname === visit.pathname && state.__TSR_index !== visit.index)
    setVisit({ pathname, index: state.__TSR_index });
  if (useApp().canEdit) return <Opened key={visit.index} search={search} />;
  return (
    <Page title="Compose">
      <Notice>Viewers cannot send. An owner of the team can make you an editor.</Notice>
    </Page>
  );
}
