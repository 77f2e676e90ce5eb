import { Name, PageQuery, pageOf } from "@shirase/contract/fields";
import { AudienceSample, SampleInput, Segment, SegmentInput } from "@shirase/contract/segments";
import { toAudience } from "@shirase/core/audience/audience";
import { sampleAudience } from "@shirase/core/audience/estimate";
import { deleteSegment, getSegment, listSegments, putSegment } from "@shirase/core/audience/segments";
import { z } from "zod";
import { appAccess } from "../http/access.ts";
import { type Route, route } from "../http/route.ts";

const params = z.object({ label: Name });
const path = "/segments/:label";
const SAMPLED = 10;

export const segmentRoutes: Route[] = [
  route(
    appAccess("notify"),
    {
      id: "listSegments",
      method: "GET",
      path: "/segments",
      summary: "List segments",
      query: PageQuery,
      response: pageOf(Segment),
    },
    ({ core, app, query }) => listSegments(core, app, query),
  ),
  route(
    appAccess("notify"),
    { id: "getSegment", method: "GET", path, summary: "Get a segment", params, response: Segment },
    ({ core, app, params }) => getSegment(core, app, params.label),
  ),
  route(
    appAccess("notify"),
    {
      id: "putSegment",
      method: "PUT",
      path,
      summary: "Save a filter under a label",
      params,
      body: SegmentInput,
      response: Segment,
    },
    ({ core, app, params, body }) => putSegment(core, app, params.label, body.where),
  ),
  route(
    appAccess("notify"),
    { id: "deleteSegment", method: "DELETE", path, summary: "Delete a segment that nothing uses", params },
    ({ core, app, params }) => deleteSegment(core, app, params.label),
  ),
  route(
    appAccess("full", "viewer"),
    {
      id: "sampleAudience",
      method: "POST",
      path: "/audience/sample",
      summary: "See a few of the devices that a send would reach",
      whileSuspended: true,
      body: SampleInput,
      response: AudienceSample,
    },
    ({ core, app, body }) => sampleAudience(core, app.id, toAudience(body), body.limit ?? SAMPLED),
  ),
];
