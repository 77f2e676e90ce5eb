import { useQuery } from "@tanstack/react-query";
import { useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { Page } from "../../components/page.tsx";
import { Loaded, Notice } from "../../components/states.tsx";
import { useApp } from "../../current-app.ts";
import { ComposeForm } from "./compose-form.tsx";
import { withoutContent } from "./draft.ts";
import { blankOpening, type ComposeSearch, copyOf, loadOpening, type Opening } from "./opening.ts";
import { useDraftList } from "./starting-points.tsx";
import { useStoredDraft } from "./use-stored-draft.ts";

type OnSave = (label: string) => void;

function Composer({ opening, onSave }: { opening: Opening; onSave: OnSave }): ReactNode {
  const stored = useStoredDraft(opening.stored, onSave);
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

function Opened({ search, number, onSave }: { search: ComposeSearch; number: number; onSave: OnSave }): ReactNode {
  const { api } = useApp();
  const blank = !(search.draft || search.duplicate || search.template);
  const query = useQuery({
    queryKey: [api.prefix, "opening", search, number],
    queryFn: () => loadOpening(api, search),
    initialData: blank ? blankOpening(search) : undefined,
    staleTime: "static",
    gcTime: 0,
  });
  const drafts = useDraftList();
  return (
    <Page title="Compose" actions={drafts.button}>
      {drafts.list}
      <Loaded query={query}>{(opening) => <Composer opening={opening} onSave={onSave} />}</Loaded>
    </Page>
  );
}

export function ComposePage(): ReactNode {
  const search = useSearch({ from: "/shell/apps/$appId/compose" });
  const address = JSON.stringify(search);
  const [visit, setVisit] = useState({ address, search, number: 0 });
  const [savedAs, setSavedAs] = useState<string>();
  if (address !== visit.address) {
    // Saving puts the draft's label in the address. Any other change of it opens something else.
    const saved = savedAs !== undefined && search.draft === savedAs;
    setVisit(saved ? { ...visit, address } : { address, search, number: visit.number + 1 });
    if (!saved) setSavedAs(undefined);
  }
  if (useApp().canEdit) return <Opened key={visit.number} {...visit} onSave={setSavedAs} />;
  return (
    <Page title="Compose">
      <Notice>Viewers cannot send. An owner of the team can make you an editor.</Notice>
    </Page>
  );
}
