import type { Report } from "@shirase/contract/reports";
import type { Part } from "../rig/bench.ts";
import { atMost, figure, noted } from "../rig/figures.ts";
import { timed } from "../rig/samples.ts";
import { seed } from "../rig/seed.ts";

const DAYS = 365;
const CAMPAIGNS_A_DAY = 10;
const SENT_EACH = 100_000;

/** The same year of totals is read before and after its events and notifications are stored. */
export const report: Part = async (bench) => {
  const stack = await bench.stack();
  const totals = DAYS * CAMPAIGNS_A_DAY;
  await seed(
    stack,
    "daily totals",
    totals,
    `INSERT INTO dailyResults (appId, dimension, day, key, sent, clicked, conversions, value)
     SELECT ?1, 'campaign', date('now', -(n / ${CAMPAIGNS_A_DAY}) || ' days'), 'campaign-' || (n % 50), ${SENT_EACH}, 3000, 40,
       '{"USD":812.5}' FROM serial`,
  );
  const from = new Date(Date.now() - DAYS * 86_400_000).toISOString().slice(0, 10);
  async function read(): Promise<void> {
    const { data } = await stack.call<Report>("GET", `/reports?from=${from}`);
    const sent = data.reduce((sum, row) => sum + row.sent, 0);
    if (sent !== totals * SENT_EACH) throw new Error(`The report has ${sent} pushes, of ${totals * SENT_EACH}.`);
  }
  await read();
  const [, alone] = await stack.metering(read);

  const history = bench.scaled(200_000);
  await seed(
    stack,
    "events",
    history,
    `INSERT INTO trackedEvents (appId, person, name, value, currency, createdAt)
     SELECT ?1, 'user:' || n, 'purchase', 20, 'USD', ?2 FROM serial`,
    Date.now(),
  );
  await seed(
    stack,
    "notifications",
    history,
    `INSERT INTO notifications (id, appId, teamId, kind, audience, startAt, queue, planned, sent, createdAt, finishedAt, message, source)
     SELECT format('ntf_%022d', n), ?1, (SELECT teamId FROM apps WHERE id = ?1), 'send', 'everyone', ?2, 'bulk', 1, 1, ?2, ?2,
       json_object('campaign', 'campaign-' || (n % 50)), '{}' FROM serial`,
    Date.now(),
  );
  const [time, usage] = await stack.metering(() => timed(read));
  return [
    noted(`A report over a year of ${figure(totals)} daily totals`, time, " ms"),
    noted("D1 rows read for each total", usage.rowsRead / totals),
    atMost(
      1.01,
      `Rows read with ${figure(history)} sends and events, against none`,
      usage.rowsRead / alone.rowsRead,
      "×",
    ),
  ];
};
