import { LIMITS } from "@shirase/contract/limits";
import type { Subscription } from "@shirase/contract/subscriptions";
import type { User } from "@shirase/contract/users";
import { useQuery } from "@tanstack/react-query";
import { useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { AppClient } from "../../api/client.ts";
import { TextFilter } from "../../components/filters.tsx";
import { Card, Facts, Labels, Page } from "../../components/page.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { AppLink, useApp } from "../../current-app.ts";
import { formatInstant, SERVICE_NAMES } from "../../format.ts";
import { AttributesCard } from "./attributes.tsx";
import { DeviceStatus, UserDevices } from "./devices.tsx";
import { UserLink } from "./links.tsx";
import { DeviceEvents } from "./recent-events.tsx";
import { TraceReport } from "./trace-report.tsx";

const REGIONS = new Intl.DisplayNames("en", { type: "region" });

function DeviceTrace({ device, notificationId }: { device: Subscription; notificationId?: string }): ReactNode {
  const { api } = useApp();
  const { id, userId, topics, tags, country, lastSeenAt, lastClickedAt } = device;
  return (
    <>
      <TraceReport subject={{ subscriptionId: id }} notificationId={notificationId} />
      <Card title={`Device ${id}`} actions={<DeviceStatus {...device} />}>
        <Facts
          facts={{
            Browser: [SERVICE_NAMES[device.service], device.locale ?? device.browserLocale, device.timezone]
              .filter(Boolean)
              .join(" · "),
            User: <UserLink id={userId} />,
            Topics: topics.length > 0 ? <Labels labels={topics} /> : null,
            Tags: tags.length > 0 ? <Labels labels={tags} /> : null,
            Country: country && REGIONS.of(country),
            Subscribed: formatInstant(device.createdAt),
            "Last visit": lastSeenAt && formatInstant(lastSeenAt),
            "Last click": lastClickedAt && formatInstant(lastClickedAt),
            Endpoint: <code>{device.endpoint}</code>,
          }}
        />
      </Card>
      <AttributesCard
        of="device"
        attributes={device.attributes}
        save={(attributes) => api.patch("/subscriptions/:id", { params: { id }, body: { attributes } })}
      />
      <DeviceEvents id={id} />
    </>
  );
}

function UserTrace({ user, notificationId }: { user: User; notificationId?: string }): ReactNode {
  return (
    <>
      <TraceReport subject={{ userId: user.id }} notificationId={notificationId} />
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

function Found({
  search,
  notificationId,
  devices,
  users,
}: Matches & { search: string; notificationId?: string }): ReactNode {
  const device = devices.find(({ id, endpoint }) => search === id || search === endpoint);
  if (device) return <DeviceTrace key={device.id} device={device} notificationId={notificationId} />;
  const user = users.find(({ id }) => id === search);
  if (user) return <UserTrace key={user.id} user={user} notificationId={notificationId} />;

  const near = (users.length > 0 ? users : devices).map(({ id }) => (
    <AppLink key={id} to="./trace" search={{ q: id, notification: notificationId }} className="button">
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
  const { q = "", notification } = useSearch({ from: "/shell/apps/$appId/trace" });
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
        <Loaded query={matches}>{(found) => <Found search={q} notificationId={notification} {...found} />}</Loaded>
      ) : (
        <Empty title="Who is missing a notification?">
          Type your own id for the user, or pick a device under <AppLink to="./subscribers">Subscribers</AppLink>.
        </Empty>
      )}
    </Page>
  );
}
