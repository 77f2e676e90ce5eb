import { z } from "zod";
import { identifier, WebUrl } from "./fields.ts";

export const Site = z.object({
  enabled: z.boolean().meta({ description: "Whether logged-out visitors get the landing page and the pricing." }),
  name: z.string(),
  logoUrl: z.string().nullable(),
  termsUrl: z.string().nullable(),
  privacyUrl: z.string().nullable(),
  contactUrl: z.string().nullable(),
});
export type Site = z.output<typeof Site>;

export const SiteChange = z
  .strictObject({
    enabled: z.boolean(),
    name: identifier(40).nullable().meta({ description: "`null` restores Shirase." }),
    logoUrl: WebUrl.nullable(),
    termsUrl: WebUrl.nullable(),
    privacyUrl: WebUrl.nullable(),
    contactUrl: WebUrl.nullable(),
  })
  .partial();
export type SiteChange = z.output<typeof SiteChange>;
