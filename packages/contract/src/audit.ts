import { z } from "zod";
import { Timestamp } from "./fields.ts";

/** Of each of a team's two logs: that of the team itself, and that of its apps. */
export const AUDIT_ENTRIES_KEPT = 5000;

export const Actor = z.object({
  type: z.enum(["member", "operator", "key", "system"]),
  id: z.string(),
  email: z.string().optional().meta({ description: "A member's, while they have an account." }),
  name: z.string().optional().meta({ description: "A key's, until it is revoked." }),
});
export type Actor = z.output<typeof Actor>;

export const AuditEntry = z.object({
  id: z.string(),
  action: z.string().meta({ description: "What happened to what, such as key.revoked." }),
  actor: Actor,
  target: z.string().meta({ description: "An id or a label. For a change to the audience, the app's id." }),
  targetEmail: z.string().optional().meta({ description: "Of a member, or of an invitation that is still open." }),
  appId: z.string().nullable(),
  detail: z.string().nullable().meta({ description: "Such as the new role, or the settings that changed." }),
  createdAt: Timestamp,
});
export type AuditEntry = z.output<typeof AuditEntry>;
