import type { ReactNode } from "react";
import { useGet } from "../../api/queries.ts";
import { Card } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";
import { AppLink, useApp } from "../../current-app.ts";
import { plural } from "../../format.ts";
import { EditFeed } from "../feeds/edit-feed.tsx";

export function FeedOffer(): ReactNode {
  const { api, canEdit } = useApp();
  const feeds = useGet(api, "/feeds");
  return (
    <Card
      title="Push your new posts"
      description="If your site has a blog or news, give its address. Each new post is then pushed, with no code."
    >
      <Loaded query={feeds}>
        {({ data }) =>
          data.length > 0 ? (
            <p>
              This app has <AppLink to="./feeds">{plural(data.length, "feed")}</AppLink>.
            </p>
          ) : (
            <div className="row">{canEdit && <EditFeed opener="plain" />}</div>
          )
        }
      </Loaded>
    </Card>
  );
}
