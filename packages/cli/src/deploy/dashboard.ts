import { setTimeout as sleep } from "node:timers/promises";
import { note } from "../output.ts";
import { pagesConfig } from "./blueprint.ts";
import type { Job } from "./job.ts";
import type { PagesProject } from "./resources.ts";

const PATIENCE = 180_000;

/**
 * Wrangler exits with 0 when it cannot tell how a deployment ended, and the old dashboard would pass any check of the
 * site. So Cloudflare is asked about this very deployment.
 */
export async function deployDashboard({ blueprint, wrangler, cloudflare }: Job, project: PagesProject): Promise<void> {
  note("Deploying the dashboard");
  const args = ["pages", "deploy", `--branch=${project.production_branch}`, "--no-bundle"];
  await wrangler.run(args, pagesConfig(blueprint), cloudflare.accountId);
  const id = wrangler.reported("pages-deploy")?.deployment_id;
  const path = `/pages/projects/${blueprint.pages.name}/deployments/${id}`;

  for (const start = Date.now(); ; await sleep(2000)) {
    const { latest_stage: stage } = await cloudflare.call<{ latest_stage: Record<string, string> }>("GET", path);
    if (stage.name === "deploy" && stage.status === "success") return;
    if (stage.status === "failure" || stage.status === "canceled" || Date.now() - start > PATIENCE) {
      throw new Error(
        `The Workers are deployed, but the dashboard is not: the stage "${stage.name}" of its deployment ${id} ` +
          `has the status "${stage.status}". Run this again, or read that deployment's log in Cloudflare.`,
      );
    }
  }
}
