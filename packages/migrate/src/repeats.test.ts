import fc from "fast-check";
import { expect, test } from "vitest";
import { HEADER, RUNS, survey, URL_A } from "../../../tests/support/import-files.ts";

test("an unsubscribed row overrules an active one even if it cannot be imported itself", async () => {
  const rows = [`${URL_A}1,,,f`, `${URL_A}1,P,A,t`, `${URL_A}2,P,#NAME?,f`, `${URL_A}2,P,A,t`];
  expect([...(await survey([`${HEADER},active`, ...rows].join("\n"))).overruled]).toEqual([0, 1, 0, 1]);
});

test("of the rows for one device the last counts, unless one is unsubscribed", () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(fc.nat(4), fc.boolean()), { minLength: 1 }), async (rows) => {
      const text = [`${HEADER},active`, ...rows.map(([device, active]) => `${URL_A}${device},P,A,${active}`)].join(
        "\n",
      );
      const counting = (device) => {
        const left = rows.findLastIndex(([each, active]) => each === device && !active);
        return left >= 0 ? left : rows.findLastIndex(([each]) => each === device);
      };
      expect([...(await survey(text)).overruled]).toEqual(rows.map(([device], at) => Number(counting(device) !== at)));
    }),
    RUNS,
  ));
