import { Link, type LinkProps, useLocation } from "@tanstack/react-router";
import {
  ArrowLeftRight,
  Bell,
  CalendarClock,
  ChartColumn,
  ChevronsUpDown,
  CircleUser,
  Code,
  CreditCard,
  FileText,
  KeyRound,
  ListFilter,
  type LucideIcon,
  MailWarning,
  Menu,
  MonitorSmartphone,
  Plus,
  Rss,
  ScrollText,
  SearchCheck,
  Send,
  Settings,
  ShieldCheck,
  TrendingUp,
  UserRound,
  UsersRound,
  Webhook,
  Workflow,
} from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Fold } from "../components/fold.tsx";
import { useMember } from "../current-member.ts";
import { Brand, SiteLinks } from "./gate.tsx";

type Item = [path: NonNullable<LinkProps["to"]>, label: string, icon: LucideIcon];

/** All that a first push needs. The rest is folded away in groups. */
const FIRST_MENU: Item[] = [
  ["/apps/$appId", "Overview", ChartColumn],
  ["/apps/$appId/compose", "Compose", Send],
  ["/apps/$appId/notifications", "Notifications", Bell],
  ["/apps/$appId/setup", "Set up", Code],
];

const APP_GROUPS: Record<string, Item[]> = {
  Audience: [
    ["/apps/$appId/subscribers", "Subscribers", MonitorSmartphone],
    ["/apps/$appId/users", "Users", UserRound],
    ["/apps/$appId/segments", "Segments", ListFilter],
  ],
  Automation: [
    ["/apps/$appId/schedules", "Schedules", CalendarClock],
    ["/apps/$appId/journeys", "Journeys", Workflow],
    ["/apps/$appId/feeds", "Feeds", Rss],
    ["/apps/$appId/templates", "Templates", FileText],
  ],
  Results: [
    ["/apps/$appId/reports", "Reports", TrendingUp],
    ["/apps/$appId/trace", "Why didn't it arrive?", SearchCheck],
    ["/apps/$appId/dead-letters", "Dead letters", MailWarning],
  ],
  Configuration: [
    ["/apps/$appId/settings", "Settings", Settings],
    ["/apps/$appId/keys", "API keys", KeyRound],
    ["/apps/$appId/webhooks", "Webhooks", Webhook],
    ["/apps/$appId/migrate", "Import and export", ArrowLeftRight],
  ],
};

const MEMBER_MENU: Item[] = [
  ["/team", "Team", UsersRound],
  ["/plan", "Plan", CreditCard],
  ["/account", "Account", CircleUser],
];

const AUDIT: Item = ["/audit", "Audit", ScrollText];
const OPERATOR: Item = ["/operator", "Operator", ShieldCheck];

interface LinksProps {
  title?: string;
  items: Item[];
  appId?: string;
  team?: string;
}

function Links({ title, items, appId, team }: LinksProps): ReactNode {
  return (
    <ul aria-label={title}>
      {items.map(([path, label, Icon]) => (
        <li key={path}>
          <Link
            to={path}
            params={{ appId }}
            search={{ team }}
            activeOptions={{ exact: path === "/apps/$appId", includeSearch: false }}
          >
            <Icon /> {label}
          </Link>
        </li>
      ))}
    </ul>
  );
}

function Group({ alone, ...links }: LinksProps & { alone?: boolean }): ReactNode {
  const { pathname } = useLocation();
  const holdsPage = links.items.some(([path]) => pathname.startsWith(path.replace("$appId", links.appId ?? "")));
  return (
    <Fold summary={links.title} needed={alone || holdsPage}>
      <Links {...links} />
    </Fold>
  );
}

function AppSwitcher(): ReactNode {
  const { account, apps, app } = useMember();
  const popover = useRef<HTMLDivElement>(null);
  const close = (): void => popover.current?.hidePopover();
  return (
    <div className="switcher">
      <button type="button" className="button" popoverTarget="apps">
        <span>
          <span className="unseen">Switch app: </span>
          {app?.name ?? "No app yet"}
        </span>
        <ChevronsUpDown />
      </button>
      <div id="apps" ref={popover} popover="auto">
        {account.teams.map((team) => (
          <div key={team.id}>
            <small>{team.name}</small>
            <ul>
              {apps
                .filter(({ teamId }) => teamId === team.id)
                .map(({ id, name }) => (
                  <li key={id}>
                    <Link to="/apps/$appId" params={{ appId: id }} onClick={close}>
                      {name}
                    </Link>
                  </li>
                ))}
              <li>
                <Link to="/apps/new" search={{ team: team.id }} onClick={close}>
                  <Plus /> New app
                </Link>
              </li>
            </ul>
          </div>
        ))}
      </div>
    </div>
  );
}

export function Sidebar(): ReactNode {
  const { account, app, team } = useMember();
  const { pathname } = useLocation();
  // On a phone the menu is open for one page, and so closes when a link is followed.
  const [menu, setMenu] = useState({ pathname, open: false });
  if (menu.pathname !== pathname) setMenu({ pathname, open: false });
  return (
    <header className="sidebar">
      <a href="#main" className="button skip">
        Skip to the content
      </a>
      <div className="row apart">
        <Brand />
        <button
          type="button"
          className="button quiet menu-button"
          aria-expanded={menu.open}
          onClick={() => setMenu({ pathname, open: !menu.open })}
        >
          <Menu /> Menu
        </button>
      </div>
      <nav className="menu" aria-label="Main">
        {team && <AppSwitcher />}
        {app && <Links appId={app.id} items={FIRST_MENU} />}
        {app &&
          Object.entries(APP_GROUPS).map(([title, items]) => (
            <Group key={title} title={title} appId={app.id} items={items} />
          ))}
        <Group
          // Open while it is the whole menu, it folds when the first app is made.
          key={app ? "last" : "alone"}
          title="Team and account"
          alone={!app}
          items={[...MEMBER_MENU, ...(team?.role === "owner" ? [AUDIT] : []), ...(account.operator ? [OPERATOR] : [])]}
          team={account.teams.length > 1 ? team?.id : undefined}
        />
        <SiteLinks />
      </nav>
    </header>
  );
}
