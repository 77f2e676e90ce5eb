import type { AudienceCount, AudienceInput } from "@shirase/contract/notify";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useSettled } from "../../components/use-settled.ts";
import { useApp } from "../../current-app.ts";
import { plural } from "../../format.ts";

/** An exact count reads the whole audience, so it waits until the typing has really stopped. */
const PAUSE_BEFORE_EXACT = 1500;

function describeCount({ devices, exact }: AudienceCount): string {
  return exact ? plural(devices, "device") : `About ${plural(Number(devices.toPrecision(2)), "device")} (an estimate)`;
}

interface LiveCountProps {
  audience: AudienceInput;
  /** For a list, where many are shown at once. */
  estimateOnly?: boolean;
}

/** First an estimate, then the exact number. Neither count nor error is set while it is being counted. */
export function useAudienceCount(
  audience: AudienceInput,
  estimateOnly?: boolean,
): { count?: AudienceCount; error?: Error | null } {
  const { api } = useApp();
  const current = JSON.stringify(audience);
  const [asked, rested] = [useSettled(current), useSettled(current, PAUSE_BEFORE_EXACT)];
  const count = (estimate: boolean) => ({
    queryKey: [api.prefix, "count", asked, estimate],
    queryFn: () => api.post("/audience/count", { body: { ...JSON.parse(asked), estimate } }),
  });
  const first = useQuery(count(true));
  const needsExact = first.data?.exact === false && !estimateOnly;
  const exact = useQuery({ ...count(false), enabled: needsExact && rested === asked, refetchOnWindowFocus: false });
  const best = (needsExact && exact.data) || first.data;
  return asked === current ? { count: best, error: first.error } : {};
}

export function LiveCount({ audience, estimateOnly }: LiveCountProps): ReactNode {
  const { count, error } = useAudienceCount(audience, estimateOnly);
  return <output className="muted">{error?.message ?? (count ? describeCount(count) : "Counting…")}</output>;
}
