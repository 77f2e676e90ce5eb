import type { Scenario } from "../../rig/assumptions.ts";
import type { Setting } from "./platform.ts";
import { runScenario } from "./scenario.ts";

export default {
  async fetch(request, { DB }) {
    const { scenario, ...setting } = await request.json<Omit<Setting, "db"> & { scenario: Scenario }>();
    return Response.json(await runScenario({ ...setting, db: DB }, scenario));
  },
} satisfies ExportedHandler<{ DB: D1Database }>;
