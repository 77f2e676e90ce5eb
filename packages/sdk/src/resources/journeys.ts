import { type List, list } from "../pages.ts";
import type * as api from "../shapes.ts";
import { path, type RequestOptions } from "../transport.ts";
import { Resource, refuseUndefined } from "./resource.ts";

type Query = Partial<api.PageQuery>;
type Defaulted = "reentry" | "running";

export class Journeys extends Resource {
  list(query?: Query, options?: RequestOptions): List<api.JourneySummary> {
    return list(this.call, "/journeys", { ...options, query });
  }
  /** With counts for each step. */
  async get(label: string, options?: RequestOptions): Promise<api.Journey> {
    return this.call("GET", path`/journeys/${label}`, options);
  }
  /** Those who are in it finish the version that they began, unless `running` is `"stop"`. */
  async put(
    label: string,
    body: Omit<api.JourneyInput, Defaulted> & Partial<Pick<api.JourneyInput, Defaulted>>,
    options?: RequestOptions,
  ): Promise<api.Journey> {
    refuseUndefined(body, "where");
    return this.call("PUT", path`/journeys/${label}`, { ...options, body });
  }
  /** Enables or disables it, or stops those who are in it. */
  async update(label: string, body: api.JourneyChange, options?: RequestOptions): Promise<api.Journey> {
    return this.call("PATCH", path`/journeys/${label}`, { ...options, body });
  }
  /** Stops those who are in it, unless `running` is `"finish"`. */
  async delete(label: string, query?: Partial<api.JourneyDeletion>, options?: RequestOptions): Promise<void> {
    return this.call("DELETE", path`/journeys/${label}`, { ...options, query });
  }
  /** Takes one person through it now, without its waits. The pushes are real. */
  async test(label: string, body: api.JourneyTest, options?: RequestOptions): Promise<api.JourneyTested> {
    return this.call("POST", path`/journeys/${label}/test`, { ...options, body });
  }
  /** With the runs of their devices. */
  runsOfUser(userId: string, query?: Query, options?: RequestOptions): List<api.JourneyRun> {
    return list(this.call, path`/users/${userId}/journeys`, { ...options, query });
  }
  runsOfSubscription(id: string, query?: Query, options?: RequestOptions): List<api.JourneyRun> {
    return list(this.call, path`/subscriptions/${id}/journeys`, { ...options, query });
  }
}
