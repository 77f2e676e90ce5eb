import type { TeamSummary } from "@shirase/contract/accounts";
import { Link, linkOptions, Outlet, useLocation, useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { lazy, type ReactNode, Suspense, useEffect, useRef, useState } from "react";
import { appApi, isLoggedOut, rootApi, withParams } from "../api/client.ts";
import { refreshMembership, useGet } from "../api/queries.ts";
import { DialogHost } from "../components/dialog.tsx";
import { Page } from "../components/page.tsx";
import { Empty, ErrorNotice, Loading, Notice } from "../components/states.tsx";
import { CurrentAppContext } from "../current-app.ts";
import { type CurrentMember, CurrentMemberContext, useAccount, useApps, useMember } from "../current-member.ts";
import { Gate } from "./gate.tsx";
import { Sidebar } from "./sidebar.tsx";

const LogInAgain = lazy(() => import("./log-in-again.tsx"));

const LAST_APP = "shirase.lastApp";

function TeamWarnings({ team: { id, role, suspended, suspensionReason } }: { team: TeamSummary }): ReactNode {
  const { warnings = [], billing } =
    useGet(rootApi, "/teams/:teamId", { params: { teamId: id }, enabled: role === "owner" }).data ?? {};
  return (
    <>
      {suspended && (
        <Notice tone="bad">
          This team is suspended and cannot send.{suspensionReason && ` The reason given: “${suspensionReason}”.`}{" "}
          Contact the operator of this service.
        </Notice>
      )}
      {billing?.status === "past_due" && (
        <Notice tone="warn">
          A payment failed, and the team loses its plan unless it is made up.{" "}
          <Link to="/plan" search={{ team: id }}>
            See the subscription
          </Link>
        </Notice>
      )}
      {warnings.map(({ meter, level, message }) => (
        <Notice key={meter} tone={level === 100 && meter !== "apps" ? "bad" : "warn"}>
          {message}{" "}
          <Link to="/plan" search={{ team: id }}>
            See plans
          </Link>
        </Notice>
      ))}
    </>
  );
}

function MissingApps(): ReactNode {
  const unreachable = useApps().data?.unreachableTeams ?? [];
  const names = useMember().account.teams.flatMap(({ id, name }) => (unreachable.includes(id) ? name : []));
  if (names.length === 0) return null;
  return (
    <Notice tone="warn">
      The database of {names.join(", ")} is not responding, so some apps are missing or will not load. Try again in a
      few minutes.
    </Notice>
  );
}

function Frame({ account, apps }: Pick<CurrentMember, "account" | "apps">): ReactNode {
  const { appId } = useParams({ strict: false });
  const search = useSearch({ from: "/shell" });
  const { pathname } = useLocation();
  const main = useRef<HTMLElement>(null);
  const shownPath = useRef(pathname);

  const namedTeam = account.teams.find(({ id }) => id === search.team);
  const candidates = apps.filter(({ teamId }) => !namedTeam || teamId === namedTeam.id);
  const app = candidates.find(({ id }) => id === (appId ?? localStorage.getItem(LAST_APP))) ?? candidates[0];
  const team = namedTeam ?? account.teams.find(({ id }) => id === app?.teamId) ?? account.teams[0];

  useEffect(() => {
    if (app) localStorage.setItem(LAST_APP, app.id);
  }, [app]);
  useEffect(() => {
    // As after a page load, the keyboard and a screen reader begin at the new content.
    if (shownPath.current !== pathname) main.current?.focus({ preventScroll: true });
    shownPath.current = pathname;
    refreshMembership({ stale: true });
  }, [pathname]);

  return (
    <CurrentMemberContext value={{ account, apps, app, team }}>
      <div className="shell">
        <Sidebar />
        <main id="main" ref={main} tabIndex={-1} className="stack">
          <MissingApps />
          {team && <TeamWarnings team={team} />}
          <DialogHost>
            <Outlet />
          </DialogHost>
        </main>
      </div>
    </CurrentMemberContext>
  );
}

function goToLogin(): void {
  const next = location.pathname + location.search;
  location.replace(withParams("/login", { next: next === "/" ? undefined : next }));
}

function ToLogin(): ReactNode {
  useEffect(goToLogin, []);
  return null;
}

/** Everything behind the login. */
export function Shell(): ReactNode {
  const account = useAccount();
  const apps = useApps();
  const loggedOut = isLoggedOut(account.error);
  const memberId = account.data?.id;
  const shownApps = useRef<CurrentMember["apps"]>([]);
  const firstMemberId = useRef(memberId);
  useEffect(() => {
    firstMemberId.current ??= memberId;
    // Someone else has logged in from another tab, and nothing of the last member may stay in memory.
    if (memberId !== firstMemberId.current) location.reload();
  }, [memberId]);

  if (account.data && apps.data) {
    // An app that is open stays so, with its drafts, while its database is down.
    const { data, unreachableTeams = [] } = apps.data;
    shownApps.current = [...data, ...shownApps.current.filter(({ teamId }) => unreachableTeams.includes(teamId))];
    return (
      <>
        <Frame account={account.data} apps={shownApps.current} />
        <Suspense>{loggedOut && <LogInAgain email={account.data.email} onClose={goToLogin} />}</Suspense>
      </>
    );
  }
  if (loggedOut) return <ToLogin />;
  const error = account.error ?? (account.data && apps.error);
  return <Gate>{error ? <ErrorNotice error={error} retry={() => location.reload()} /> : <Loading />}</Gate>;
}

export function Home(): ReactNode {
  const { app, team } = useMember();
  const navigate = useNavigate();
  const [target] = useState(
    app
      ? linkOptions({ to: "/apps/$appId", params: { appId: app.id } })
      : linkOptions({ to: "/apps/new", search: { team: team?.id } }),
  );
  // The router's <Navigate> starts again on every render, and so never ends while the next page is still loading.
  useEffect(() => void navigate({ ...target, replace: true }), [target, navigate]);
  return null;
}

export function NotFound(): ReactNode {
  return (
    <Page title="Not found">
      <Empty
        title="There is no such page"
        action={
          <Link to="/" className="button">
            Go to the overview
          </Link>
        }
      >
        It may have been deleted, or belong to a team that you are not in.
      </Empty>
    </Page>
  );
}

export function AppPages(): ReactNode {
  const { appId } = useParams({ strict: false });
  const { app, team } = useMember();
  const someMissing = useApps().data?.unreachableTeams !== undefined;
  if (!app || !team || app.id !== appId)
    return someMissing ? <Page title="This app cannot be shown now">{null}</Page> : <NotFound />;
  const current = {
    app,
    api: appApi(app.id),
    canEdit: team.role !== "viewer",
    isOwner: team.role === "owner",
  };
  // The key keeps one app's drafts and lists from showing under another.
  return (
    <CurrentAppContext key={app.id} value={current}>
      <DialogHost>
        <Outlet />
      </DialogHost>
    </CurrentAppContext>
  );
}
