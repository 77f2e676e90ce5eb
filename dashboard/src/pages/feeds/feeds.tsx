import type { Feed, FeedPoll, FeedPost } from "@shirase/contract/feeds";
import { LIMITS } from "@shirase/contract/limits";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { Badge, Card, Facts, Page, Time } from "../../components/page.tsx";
import { Empty, Loaded, Notice } from "../../components/states.tsx";
import { type Column, Table } from "../../components/table.tsx";
import { AppLink, useApp } from "../../current-app.ts";
import { plural } from "../../format.ts";
import { describeTo } from "../compose/audience-fields.tsx";
import { EditFeed } from "./edit-feed.tsx";

const NOT_SENT: Record<Exclude<FeedPost["outcome"], "sent">, string> = {
  too_old: `Not sent: dated over ${LIMITS.postAge / 86_400} days before`,
  too_many: `Not sent: over ${LIMITS.postsPerRead} came at once`,
  daily_limit: "Not sent: past the feed's daily limit",
};

function Outcome({ outcome, notificationId }: FeedPost): ReactNode {
  if (outcome !== "sent") return NOT_SENT[outcome];
  return (
    <AppLink to="./notifications/$notificationId" params={{ notificationId: notificationId ?? "" }}>
      See the notification
    </AppLink>
  );
}

const POST_COLUMNS: Column<FeedPost>[] = [
  { header: "New post", kind: "main", cell: ({ title }) => <strong dir="auto">{title}</strong> },
  { header: "Seen", cell: ({ seenAt }) => <Time at={seenAt} /> },
  { header: "Outcome", cell: (post) => <Outcome {...post} /> },
];

function describePoll({ sent }: FeedPoll): string {
  return sent > 0 ? `Sending ${plural(sent, "new post")}` : "Read. Nothing was sent";
}

function FeedActions({ feed }: { feed: Feed }): ReactNode {
  const { api } = useApp();
  const { label, enabled } = feed;
  const params = { label };
  const verb = enabled ? "Pause" : "Resume";
  return (
    <>
      {enabled && (
        <DialogButton
          label="Read now"
          opener="quiet"
          title={`Read ${label} now?`}
          submit="Read it"
          onSubmit={() => api.post("/feeds/:label/poll", { params })}
          done={describePoll}
        >
          <p>Posts that are new are pushed at once.</p>
        </DialogButton>
      )}
      <EditFeed feed={feed} opener="quiet" />
      <DialogButton
        label={verb}
        opener="quiet"
        title={`${verb} ${label}?`}
        submit={`${verb} the feed`}
        onSubmit={() => api.patch("/feeds/:label", { params, body: { enabled: !enabled } })}
        done={(saved) => (saved.enabled ? "Resumed" : "Paused")}
      >
        <p>What is published during a pause is not sent, then or later.</p>
      </DialogButton>
      <DialogButton
        label="Delete"
        opener="quiet"
        title={`Delete ${label}?`}
        submit="Delete the feed"
        variant="danger"
        onSubmit={() => api.delete("/feeds/:label", { params })}
        done="Deleted"
      >
        <p>No more of its posts are pushed. Those that are on their way still arrive.</p>
      </DialogButton>
    </>
  );
}

function Status({ enabled, error }: Feed): ReactNode {
  if (!enabled) return <Badge>Paused</Badge>;
  return error ? <Badge tone="bad">Failing</Badge> : <Badge tone="good">Watching</Badge>;
}

function FeedCard({ feed }: { feed: Feed }): ReactNode {
  const { canEdit } = useApp();
  const { label, error, failingSince, lastReadAt, nextReadAt, posts } = feed;
  return (
    <Card
      title={feed.title ?? label}
      description={feed.feedUrl ?? feed.url}
      actions={canEdit && <FeedActions feed={feed} />}
    >
      {error && failingSince && (
        <Notice tone="warn">
          {error} It began to fail <Time at={failingSince} />.
        </Notice>
      )}
      <Facts
        facts={{
          Status: <Status {...feed} />,
          Label: label,
          "Sent to": describeTo(feed.to),
          "Last read": lastReadAt ? <Time at={lastReadAt} /> : "Never",
          "Next read": nextReadAt && <Time at={nextReadAt} />,
        }}
      />
      {posts.length === 0 ? (
        <p className="muted">No new post has been seen yet.</p>
      ) : (
        <Table
          label={`New posts of ${label}`}
          columns={POST_COLUMNS}
          rows={posts}
          rowKey={(post) => String(posts.indexOf(post))}
        />
      )}
    </Card>
  );
}

export function FeedsPage(): ReactNode {
  const { api, canEdit } = useApp();
  const feeds = useGet(api, "/feeds", { poll: () => 15_000 });
  return (
    <Page
      title="Feeds"
      description="Each feed is read every five minutes, and each new post is pushed once."
      actions={canEdit && <EditFeed opener="primary" />}
    >
      <Loaded query={feeds}>
        {({ data }) =>
          data.length > 0 ? (
            data.map((feed) => <FeedCard key={feed.label} feed={feed} />)
          ) : (
            <Empty title="No feeds">Add your site's address, and its RSS, Atom or JSON feed is found for you.</Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
