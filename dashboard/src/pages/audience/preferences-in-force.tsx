import type { Preferences } from "@shirase/contract/preferences";
import type { Obstacle } from "@shirase/contract/trace";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries.ts";
import { Facts, Labels } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";
import { useApp } from "../../current-app.ts";
import { formatInstant } from "../../format.ts";
import { DeviceLink } from "./links.tsx";
import { categoriesOff } from "./preferences.ts";

function choices(obstacles: Obstacle[], code: Obstacle["code"], show: (chosen: Preferences) => ReactNode): ReactNode {
  const found = obstacles.filter((obstacle) => obstacle.code === code);
  if (found.length === 0) return null;
  return found.map(({ subscriptionId, preferences = {} }) => (
    <div key={subscriptionId}>
      {show(preferences)}
      {subscriptionId && (
        <span className="muted">
          {" "}
          on <DeviceLink id={subscriptionId} />
        </span>
      )}
    </div>
  ));
}

/** The user's own choices, and those that hold on one of their devices. */
export function PreferencesInForce({ userId }: { userId: string }): ReactNode {
  const query = useGet(useApp().api, "/trace", { query: { userId, limit: 1 } });
  return (
    <Loaded query={query}>
      {({ obstacles }) => (
        <Facts
          facts={{
            "Quiet hours":
              choices(obstacles, "quiet_hours", ({ quietHours }) => `${quietHours?.start} to ${quietHours?.end}`) ??
              "None",
            Paused:
              choices(obstacles, "paused", ({ pausedUntil }) => `Until ${formatInstant(pausedUntil as string)}`) ??
              "No",
            "Turned off": choices(obstacles, "category_off", (chosen) => <Labels labels={categoriesOff(chosen)} />) ?? (
              <Labels labels={[]} />
            ),
          }}
        />
      )}
    </Loaded>
  );
}
