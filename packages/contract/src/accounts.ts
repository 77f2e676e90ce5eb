import { z } from "zod";
import { App, AppInput } from "./apps.ts";
import { Billing, LimitOverrides } from "./billing.ts";
import { MoveProgress } from "./databases.ts";
import { identifier, Name, PageQuery, pageOf, Timestamp } from "./fields.ts";
import { PLAN_NAMES } from "./plans.ts";
import { Usage } from "./stats.ts";

/** Weakest first: each role includes those before it. */
export const ROLES = ["viewer", "editor", "owner"] as const;
export const Role = z.enum(ROLES);
export type Role = z.output<typeof Role>;

export const ACCOUNT_LIMITS = {
  minPasswordLength: 8,
  maxPasswordLength: 128,
  openInvitations: 50,
  invitationDays: 7,
  recentLoginMinutes: 10,
  passwordAttempts: 10,
  attemptMinutes: 15,
} as const;

export const Email = z.string().trim().toLowerCase().max(254).check(z.email("must be an e-mail address"));
export const Password = z
  .string()
  .min(ACCOUNT_LIMITS.minPasswordLength, `must have at least ${ACCOUNT_LIMITS.minPasswordLength} characters`)
  .max(ACCOUNT_LIMITS.maxPasswordLength, `must have at most ${ACCOUNT_LIMITS.maxPasswordLength} characters`);

/** What the login and sign-up pages may offer. */
export const LoginOptions = z.object({
  signUpOpen: z.boolean(),
  requireVerifiedEmail: z.boolean(),
  github: z.boolean(),
  email: z.boolean().meta({ description: "Whether this service can send e-mail." }),
});
export type LoginOptions = z.output<typeof LoginOptions>;

export const METERS = ["apps", "subscribers", "sends", "inboxEntries", "events", "storage"] as const;
export type Meter = (typeof METERS)[number];

/** In percent of a limit. */
export const WARNING_LEVELS = [80, 100] as const;

export const LimitWarning = z.object({
  meter: z.enum(METERS),
  level: z.literal(WARNING_LEVELS),
  used: z.int(),
  limit: z.int(),
  message: z.string(),
});
export type LimitWarning = z.output<typeof LimitWarning>;

const teamFields = {
  id: z.string(),
  name: z.string(),
  plan: z.string().meta({ description: "Its label." }),
  suspended: z.boolean(),
  suspensionReason: z.string().optional().meta({ description: "The operator's, if they gave one." }),
  createdAt: Timestamp,
};

export const TeamSummary = z.object({ ...teamFields, role: Role.meta({ description: "The caller's." }) });
export type TeamSummary = z.output<typeof TeamSummary>;

export const Team = TeamSummary.extend({
  planName: z.string(),
  planSetByOperator: z.boolean().meta({ description: "A subscription then changes nothing, until a new checkout." }),
  billing: Billing.nullable().meta({ description: "Null until the team has been to Stripe's checkout." }),
  usage: Usage,
  warnings: z.array(LimitWarning),
  checkoutUrl: z.string().nullable().meta({ description: "The operator's checkout or contact link." }),
});
export type Team = z.output<typeof Team>;

export const TeamInput = z.strictObject({ name: Name });

export const Account = z.object({
  id: z.string(),
  name: z.string(),
  email: z.string(),
  emailVerified: z.boolean(),
  hasPassword: z.boolean().meta({ description: "False for someone who logs in only with GitHub." }),
  twoFactorEnabled: z.boolean(),
  operator: z.boolean(),
  teams: z.array(TeamSummary).meta({ description: "In the order in which they were joined." }),
});
export type Account = z.output<typeof Account>;

export const Login = z.object({
  id: z.string(),
  current: z.boolean().meta({ description: "Whether this request came with it." }),
  userAgent: z.string().nullable(),
  ipAddress: z.string().nullable(),
  createdAt: Timestamp,
});
export type Login = z.output<typeof Login>;

const CurrentPassword = z.string().max(ACCOUNT_LIMITS.maxPasswordLength, "that is not your password");

export const AccountDeletion = z.strictObject({
  password: CurrentPassword.optional().meta({ description: "An account that has none needs a recent login instead." }),
});

/** Other fields are dropped, since Better Auth's clients add a `callbackURL`. */
export const EmailChangeInput = z.object({ newEmail: Email, password: CurrentPassword.optional() });
export type EmailChangeInput = z.output<typeof EmailChangeInput>;

export interface EmailChange {
  status: true;
  /** True on a service that sends no e-mail. Elsewhere the address changes when its link is opened. */
  changed: boolean;
  emailed: boolean;
}

export const ResetToken = z.strictObject({ token: z.string() });

export const MemberApps = pageOf(App).extend({
  unreachableTeams: z
    .array(z.string())
    .optional()
    .meta({ description: "The ids of teams whose database did not respond. Their apps are missing from this page." }),
});
export type MemberApps = z.output<typeof MemberApps>;

export const TeamAppInput = AppInput.extend({
  teamId: identifier(64).optional().meta({ description: "Default: the first team in which you may write." }),
});

export const Member = z.object({
  id: z.string(),
  name: z.string(),
  email: z.string(),
  role: Role,
  joinedAt: Timestamp,
});
export type Member = z.output<typeof Member>;

export const MemberChange = z.strictObject({ role: Role });

export const InvitationInput = z.strictObject({ email: Email, role: Role });
export type InvitationInput = z.output<typeof InvitationInput>;

export const Invitation = z.object({
  id: z.string(),
  email: z.string(),
  role: Role,
  createdAt: Timestamp,
  expiresAt: Timestamp,
});
export type Invitation = z.output<typeof Invitation>;

export const CreatedInvitation = Invitation.extend({
  url: z.string().meta({ description: "Shown this once." }),
  emailed: z.boolean().meta({ description: "False: pass the link on yourself." }),
});
export type CreatedInvitation = z.output<typeof CreatedInvitation>;

export const InvitationToken = z.strictObject({ token: identifier(128) });

export const InvitationPreview = z.object({ teamName: z.string(), email: z.string(), role: Role });
export type InvitationPreview = z.output<typeof InvitationPreview>;

export const OperatorSettings = z.object({ signUpOpen: z.boolean(), requireVerifiedEmail: z.boolean() });
export type OperatorSettings = z.output<typeof OperatorSettings>;

export const OperatorSettingsChange = z.strictObject(OperatorSettings.shape).partial();

export const OperatorTeamQuery = PageQuery.extend({
  search: identifier(254).optional().meta({ description: "A team's id, or part of its name or a member's address." }),
});
export type OperatorTeamQuery = z.output<typeof OperatorTeamQuery>;

export const OperatorTeam = z.object({
  ...teamFields,
  owners: z.array(z.string()),
  planSetByOperator: z.boolean(),
  limitOverrides: z.object(LimitOverrides.shape),
  usage: Usage,
  database: z.int(),
  moving: z.literal(true).optional().meta({ description: "It is on its way to another database." }),
  move: MoveProgress.optional().meta({ description: "From the start of a move until its old database is purged." }),
  unreachable: z.literal(true).optional().meta({ description: "Its database did not answer, so `usage` is unknown." }),
});
export type OperatorTeam = z.output<typeof OperatorTeam>;

export const OperatorTeamChange = z
  .strictObject({
    plan: z.string().meta({ description: "The label of a plan." }),
    planSetByOperator: z.literal(false).meta({ description: "Hands the plan back to the team's subscription." }),
    limitOverrides: LimitOverrides.meta({ description: "Replaces the team's own limits, which go before its plan's." }),
    suspended: z.boolean(),
    suspensionReason: identifier(500)
      .nullable()
      .meta({ description: "The team is shown it. It ends with the suspension." }),
  })
  .partial();
export type OperatorTeamChange = z.output<typeof OperatorTeamChange>;

export const ResetLinkInput = z.strictObject({
  email: Email,
  turnOffTwoFactor: z
    .boolean()
    .optional()
    .meta({ description: "For a member who has lost both the app and the codes." }),
});
export const ResetLink = z.object({ url: z.string(), expiresAt: Timestamp });
export type ResetLink = z.output<typeof ResetLink>;

/** The `aud` of the set-up call's bearer token: an HS256 JWT with `exp`, signed with the UTF-8 bytes of MASTER_KEY. */
export const OPERATOR_SETUP_AUDIENCE = "shirase-operator-setup";

export const OperatorSetupInput = z.strictObject({
  email: Email,
  password: Password,
  name: Name.default("Operator"),
  plan: z.enum(PLAN_NAMES).optional().meta({ description: "For the operator's own team. Left out, it stays." }),
});
export type OperatorSetupInput = z.output<typeof OperatorSetupInput>;

export const OperatorSetup = z.object({ memberId: z.string(), teamId: z.string(), created: z.boolean() });
export type OperatorSetup = z.output<typeof OperatorSetup>;
