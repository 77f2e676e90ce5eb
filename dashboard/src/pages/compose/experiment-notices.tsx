import type { WholeSend } from "@shirase/contract/notify";
import { neededInEach } from "@shirase/contract/statistics";
import type { ReactNode } from "react";
import { Notice } from "../../components/states.tsx";
import { useApp } from "../../current-app.ts";
import { formatNumber, plural } from "../../format.ts";

/** Usual rates for a push, a good step apart. */
const [USUAL, BETTER] = [0.02, 0.03];

const rounded = (count: number): number => Number(Math.round(count).toPrecision(2));

/** What would keep the variants from being told apart. `devices` is undefined until they are counted. */
export function ExperimentNotices({ draft, devices }: { draft: WholeSend; devices?: number }): ReactNode {
  const { trackClicks } = useApp().app;
  const { variants, test, holdout = 0, inbox } = draft;
  if (!variants?.length) return null;
  const needed = neededInEach(USUAL, BETTER, variants.length);
  const each = devices === undefined ? needed : (devices * (1 - holdout) * (test?.share ?? 1)) / variants.length;
  const texts = new Set(variants.map((variant) => JSON.stringify({ ...variant, name: undefined })));
  return (
    <>
      {each < needed && (
        <Notice tone="warn">
          This audience is too small to tell the variants apart, unless one is far better. Each would reach about{" "}
          {plural(rounded(Math.max(0, each)), "device")}, and telling a rate of 2% from 3% needs about{" "}
          {formatNumber(rounded(needed))} in each.
        </Notice>
      )}
      {texts.size < variants.length && <Notice tone="warn">Some of the variants are the same.</Notice>}
      {!trackClicks && !inbox && (
        <Notice tone="warn">Clicks are not counted, so no variant can win. Turn that on in Settings.</Notice>
      )}
    </>
  );
}
