import type * as api from "../shapes.ts";
import type { RequestOptions } from "../transport.ts";
import { Resource } from "./resource.ts";

export class Reports extends Resource {
  /** Pushes, clicks and conversions by campaign, category or label. By default, campaigns of the last 30 days. */
  async get(query?: Partial<api.ReportQuery>, options?: RequestOptions): Promise<api.Report> {
    return this.call("GET", "/reports", { ...options, query });
  }
  /** What recent sends cost in devices, and whether a push service throttles the app. */
  async audienceHealth(options?: RequestOptions): Promise<api.AudienceHealth> {
    return this.call("GET", "/reports/audience", options);
  }
}
