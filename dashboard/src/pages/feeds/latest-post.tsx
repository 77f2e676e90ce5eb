import type { FeedPreviewInput } from "@shirase/contract/feeds";
import { useQuery } from "@tanstack/react-query";
import { Bell } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError } from "../../api/client.ts";
import { useSettled } from "../../components/use-settled.ts";
import { useApp } from "../../current-app.ts";
import { Picture } from "../compose/push-mock.tsx";

/** Each look makes the server fetch the site, so half a host name is not tried. */
const WHOLE_ADDRESS = /\.[^\s./]{2}|:\d/;

function describeError(error: Error): string {
  const [issue] = (error instanceof ApiError && error.details.issues) || [];
  if (issue?.path !== "url") return error.message;
  return issue.message.startsWith("must") ? `The address ${issue.message}.` : issue.message;
}

export function LatestPost(draft: FeedPreviewInput): ReactNode {
  const { app, api } = useApp();
  const asked = useSettled(JSON.stringify(draft));
  const body: FeedPreviewInput = JSON.parse(asked);
  const { data, error, isLoading } = useQuery({
    queryKey: [api.prefix, "feed", asked],
    queryFn: () => api.post("/feeds/preview", { body }),
    enabled: WHOLE_ADDRESS.test(body.url),
    refetchOnWindowFocus: false,
  });
  if (isLoading) return <output className="inset">Looking for the feed…</output>;
  if (error) return <output className="inset">{describeError(error)}</output>;
  if (!data) return null;
  return (
    <>
      <output className="inset">
        <span dir="auto">Found {data.title}</span>
        <small>{data.feedUrl}</small>
        <small>{data.push ? "Its latest post would look like this." : "It has no posts yet."}</small>
      </output>
      {data.push && (
        <div className="screen">
          <figure className="push" aria-label="The latest post as a device shows it">
            <span className="icon">
              <Picture url={app.defaultIcon ?? undefined} fallback={<Bell />} />
            </span>
            <div>
              <strong dir="auto">{data.push.title}</strong>
              <p dir="auto">{data.push.body}</p>
              <small>{new URL(app.siteUrl).host}</small>
            </div>
            <Picture url={data.push.image ?? undefined} />
          </figure>
        </div>
      )}
    </>
  );
}
