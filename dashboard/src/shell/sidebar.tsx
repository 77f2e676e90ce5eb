import { Link, useLocation } from "@tanstack/react-router";
import {
  ArrowLeftRight,
  Bell,
  CalendarClock,
  ChartColumn,
  ChevronsUpDown,
  CircleUser,
  Code,
  CreditCard,
  KeyRound,
  type LucideIcon,
  MailWarning,
  Menu,
  MonitorSmartphone,
  Plus,
  SearchCheck,
  Send,
  Settings,
  ShieldCheck,
  UserRound,
  UsersRound,
  Webhook,
} from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { useMember } from "../current-member.ts";
import type { Search } from "../search-params.ts";
import { Brand } from "./gate.tsx";

type Item = [path: string, label: string, icon: LucideIcon];

const APP_MENU: Item[][] = [
  [
    ["", "Overview", ChartColumn],
    ["/compose", "Compose", Send],
    ["/notifications", "Notifications", Bell],
    ["/schedules", "Schedules", CalendarClock],
  ],
  [
    ["/subscribers", "Subscribers", MonitorSmartphone],
    ["/users", "Users", UserRound],
    ["/trace", "Why didn't it arrive?", SearchCheck],
    ["/dead-letters", "Dead letters", MailWarning],
  ],
  [
    ["/setup", "Set up", Code],
    ["/keys", "API keys", KeyRound],
    ["/webhooks", "Webhooks", Webhook],
    ["/migrate", "Import and export", ArrowLeftRight],
    ["/settings", "Settings", Settings],
  ],
];

const MEMBER_MENU: Item[] = [
  ["/team", "Team", UsersRound],
  ["/plan", "Plan", CreditCard],
  ["/account", "Account", CircleUser],
];

const OPERATOR: Item = ["/operator", "Operator", ShieldCheck];

function Links({ base = "", items, search }: { base?: string; items: Item[]; search?: Search }): ReactNode {
  return (
    <ul>
      {items.map(([path, label, Icon]) => (
        <li key={path}>
          <Link to={base + path} search={search} activeOptions={{ exact: path === "", includeSearch: false }}>
            <Icon /> {label}
          </Link>
        </li>
      ))}
    </ul>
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
                    <Link to={`/apps/${id}`} onClick={close}>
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
        {app && APP_MENU.map((items) => <Links key={items[0]?.[1]} base={`/apps/${app.id}`} items={items} />)}
        <Links
          items={account.operator ? [...MEMBER_MENU, OPERATOR] : MEMBER_MENU}
          search={{ team: account.teams.length > 1 ? team?.id : undefined }}
        />
      </nav>
    </header>
  );
}
