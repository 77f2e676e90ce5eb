import type { Page as PageOf } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";
import type { TracedDelivery } from "@shirase/contract/notifications";
import type { Subscription } from "@shirase/contract/subscriptions";
import type { User } from "@shirase/contract/users";
import { useQuery } from "@tanstack/react-query";
import { useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { AppClient } from "../../api/client.ts";
import { useGet } from "../../api/queries.ts";
import { TextFilter } from "../../components/filters.tsx";
import { Card, Facts, Labels, Page, Time } from "../../components/page.tsx";
import { Empty, Loaded, Notice } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { AppLink, useApp } from "../../current-app.ts";
import { formatInstant, SERVICE_NAMES } from "../../format.ts";
import { Fate, OutcomeBadge } from "../notifications/status.tsx";
import { DeviceStatus, UserDevices, WHY_INACTIVE } from "./devices.tsx";
import { DeviceLink, UserLink } from "./links.tsx";
import { PassedBy, type Traced, useDeliveries } from "./passed-by.tsx";
import { describePreferences } from "./preferences.ts";

const COLUMNS: Column<TracedDelivery>[] = [
  {
    header: "Notification",
    kind: "main",
    cell: ({ notificationId, title, createdAt }) => (
      <>
        <AppLink to="./notifications/$notificationId" params={{ notificationId }}>
          {title}
        </AppLink>
        <small>
          <Time at={createdAt} />
        </small>
      </>
    ),
  },
  { header: "Device", cell: ({ subscriptionId }) => <DeviceLink id={subscriptionId} /> },
  { header: "Outcome", cell: (delivery) => <OutcomeBadge {...delivery} /> },
  { header: "What happened", kind: "main", cell: (delivery) => <Fate {...delivery} /> },
];

function RecentDeliveries({ of }: { of: Traced }): ReactNode {
  const pages = useDeliveries(of, 10);
  return (
    <>
      <Card
        title="Recent notifications"
        description="Sent but not seen? The device was offline, in a focus mode, or has the browser's notifications turned off."
      >
        <PagedTable
          label="Recent notifications"
          pages={pages}
          columns={COLUMNS}
          rowKey={({ notificationId, subscriptionId }, index) => `${notificationId} ${subscriptionId} ${index}`}
          empty={<Empty title="Nothing was addressed to them lately" />}
        />
      </Card>
      <PassedBy of={of} />
    </>
  );
}

function DeviceTrace({ device }: { device: Subscription }): ReactNode {
  const { id, inactiveReason, userId, topics, tags } = device;
  return (
    <>
      {inactiveReason && <Notice tone="warn">{WHY_INACTIVE[inactiveReason]}</Notice>}
      <Card title={`Device ${id}`} actions={<DeviceStatus {...device} />}>
        <Facts
          facts={{
            Browser: [SERVICE_NAMES[device.service], device.locale, device.timezone].filter(Boolean).join(" · "),
            User: <UserLink id={userId} />,
            Topics: topics.length > 0 ? <Labels labels={topics} /> : null,
            Tags: tags.length > 0 ? <Labels labels={tags} /> : null,
            Preferences: describePreferences(device.preferences).join(". ") || null,
            Subscribed: formatInstant(device.createdAt),
            Endpoint: <code>{device.endpoint}</code>,
          }}
        />
      </Card>
      <RecentDeliveries of={{ id }} />
    </>
  );
}

function UserTrace({ user }: { user: User }): ReactNode {
  const devices = useGet(useApp().api, "/subscriptions", { query: { userId: user.id, status: "active", limit: 1 } });
  const verdict = ({ data }: PageOf<Subscription>): ReactNode => {
    const unreachable = data.length === 0 ? ["No active device, so no push can reach them"] : [];
    const obstacles = [...unreachable, ...describePreferences(user.preferences)];
    return (
      <Notice tone={obstacles.length > 0 ? "warn" : "good"}>
        <UserLink id={user.id} />: {obstacles.join(". ") || "No pause, quiet hours or category holds pushes back"}.
      </Notice>
    );
  };
  return (
    <>
      <Loaded query={devices}>{verdict}</Loaded>
      <RecentDeliveries of={{ userId: user.id }} />
      <UserDevices userId={user.id} />
    </>
  );
}

interface Matches {
  devices: Subscription[];
  users: User[];
}

async function findMatches(api: AppClient, search: string): Promise<Matches> {
  const query = { search, limit: 8 };
  const [devices, users] = await Promise.all([
    api.get("/subscriptions", { query }),
    search.length <= LIMITS.keyLength ? api.get("/users", { query }) : { data: [] },
  ]);
  return { devices: devices.data, users: users.data };
}

function Found({ search, devices, users }: Matches & { search: string }): ReactNode {
  const device = devices.find(({ id, endpoint }) => search === id || search === endpoint);
  if (device) return <DeviceTrace key={device.id} device={device} />;
  const user = users.find(({ id }) => id === search);
  if (user) return <UserTrace key={user.id} user={user} />;

  const near = (users.length > 0 ? users : devices).map(({ id }) => (
    <AppLink key={id} to="./trace" search={{ q: id }} className="button">
      {id}
    </AppLink>
  ));
  if (near.length > 0) {
    return (
      <Card title="Did you mean">
        <div className="row">{near}</div>
      </Card>
    );
  }
  return (
    <Empty title="No such user or device">
      Nothing can reach someone this app does not know. Check the id, and that your page passes a user token when they
      are logged in.
    </Empty>
  );
}

export function TracePage(): ReactNode {
  const { api } = useApp();
  const { q = "" } = useSearch({ from: "/shell/apps/$appId/trace" });
  const matches = useQuery({
    queryKey: [api.prefix, "matches", q],
    queryFn: () => findMatches(api, q),
    enabled: q !== "",
  });
  return (
    <Page
      title="Why didn't it arrive?"
      description="See what became of each recent notification for one user or device."
    >
      <search className="filters">
        <TextFilter name="q" label="User id, device id or endpoint" />
      </search>
      {q ? (
        <Loaded query={matches}>{(found) => <Found search={q} {...found} />}</Loaded>
      ) : (
        <Empty title="Who is missing a notification?">
          Type your own id for the user, or pick a device under <AppLink to="./subscribers">Subscribers</AppLink>.
        </Empty>
      )}
    </Page>
  );
}
