import { describe, expect, test } from "vitest";
import { outcomes, read, sample, survey, URL_A } from "../../../tests/support/import-files.ts";
import { parseColumnMap } from "./columns.ts";

const keys = { p256dh: expect.stringMatching(/^B[\w-]{86}$/), auth: expect.stringMatching(/^[\w-]{22}$/) };
const chrome = { endpoint: expect.stringMatching(/^https:\/\/fcm.googleapis.com\/fcm\/send\/sample-/), ...keys };
const firefox = { endpoint: expect.stringMatching(/^https:\/\/updates.+\/wpush\/v2\/sample-/), ...keys };
const createdAt = "2024-03-05T09:30:00.000Z";

describe("each source is told by its columns", () => {
  test.each([
    [
      "onesignal.csv",
      "OneSignal",
      [
        {
          ...chrome,
          format: "onesignal",
          status: "active",
          userId: "007",
          tags: ["plan:pro", "city:京都"],
          locale: "ja",
          timezone: "Asia/Tokyo",
          createdAt,
        },
        { ...firefox, status: "active", userId: undefined, timezone: undefined },
        { status: "inactive", userId: "0042" },
        { status: "inactive" },
        "skipped: not a browser: mobile, e-mail or SMS",
        "rejected: p256dh: is missing, and no push can be encrypted without it",
      ],
    ],
    [
      "pushpad.json",
      "Pushpad",
      [{ ...chrome, userId: "007", tags: ["news", "sport"], createdAt }, expect.stringMatching(/^rejected: p256dh/)],
    ],
    [
      "django.csv",
      "django-push-notifications",
      [{ ...chrome, status: "active", userId: "7", createdAt }, { ...firefox, status: "inactive" }, chrome],
    ],
    ["laravel.csv", "Laravel webpush", [{ ...chrome, userId: "7", format: "flat", createdAt }, firefox]],
    ["web-push.jsonl", "Web Push", [{ ...chrome, userId: "007", format: "flat" }, firefox]],
  ])("%s", async (name, source, expected) => {
    expect(outcomes(await read(sample(name)))).toMatchObject(expected);
    expect((await survey(sample(name))).source).toBe(source);
  });

  const row = { endpoint: URL_A, p256dh: "P", auth: "A", userId: "7" };
  const toJson = { endpoint: URL_A, keys: { p256dh: "P", auth: "A" } };
  test.each([
    [
      "Django's dumpdata",
      JSON.stringify([{ pk: 1, fields: { registration_id: URL_A, p256dh: "P", auth: "A", user: 7 } }]),
    ],
    ["a nested subscription", JSON.stringify({ user: { id: 7 }, subscription: toJson }, null, 2)],
    ["mongoexport", JSON.stringify({ _id: { $oid: "65f0" }, ...toJson, user: { $numberLong: "7" } })],
    ["a column of JSON", `user_id,subscription\n7,"${JSON.stringify(toJson).replaceAll('"', '""')}"`],
    ["dotted columns", `sep=;\nendpoint;keys.p256dh;keys.auth;User ID\n${URL_A};P;A;7`],
    ["mapped columns", `Push URL,k,auth,user,顧客\n${URL_A},P,A,other,7`, "endpoint=push url,P256DH=k, user_id=顧客"],
  ])("%s", async (_, content, map = "") =>
    expect(outcomes(await read(content, { map: parseColumnMap([map]) }))).toMatchObject([row]),
  );
});
