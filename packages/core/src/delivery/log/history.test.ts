import { expect, test } from "vitest";
import { copyRows } from "../../../../../tests/harness/crowd.ts";
import { VARIANTS } from "../../../../../tests/harness/experiments.ts";
import { createMeter } from "../../../../../tests/harness/meter.ts";
import { createWorld, DAY } from "../../../../../tests/harness/world.ts";

test("the history is searched by words, and narrowed by campaign and by date", async () => {
  const world = await createWorld();
  const [app, other] = [await world.tenant(), await world.tenant()];
  await other.send({ title: "Über 50% off", campaign: "spring" });
  const ids = [];
  for (const fields of [
    { title: "Über 50% off", campaign: "spring" },
    { body: "Your parcel_7 is off to you", campaign: "Spring" },
    { variants: [VARIANTS[0], { name: "b", title: "春のセール" }], campaign: "spring" },
  ]) {
    ids.push(await app.send(fields));
    world.advance(DAY);
  }
  const find = async (query) => {
    const { data } = await app.ok("GET", `/notifications?${new URLSearchParams(query)}`);
    return data.map(({ id }) => ids.indexOf(id));
  };
  for (const [query, found] of [
    [{ search: "über" }, [0]],
    [{ search: " OFF  50% " }, [0]],
    [{ search: "off" }, [1, 0]],
    [{ search: "_" }, [1]],
    [{ search: "ｾｰﾙ" }, [2]],
    [{ search: "spring", limit: 2 }, [2, 1]],
    [{ search: "spring", cursor: ids[1] }, [0]],
    [{ search: ids[1] }, [1]],
    [{ search: "' OR 1 --" }, []],
    [{ campaign: "spring" }, [2, 0]],
    [{ campaign: "spring", search: "off", status: "done" }, [0]],
    [{ from: "2027-03-11" }, [2, 1]],
    [{ from: "2027-03-11", to: "2027-03-11" }, [1]],
    [{ to: "2027-03-11T21:00:00+09:00" }, [1, 0]],
    [{ to: "2027-03-11T11:59:59Z" }, [0]],
    [{ from: "0001-01-01", to: "9999-12-31" }, [2, 1, 0]],
  ])
    expect(await find(query), JSON.stringify(query)).toEqual(found);

  const refusal = async (query) => (await app.api("GET", `/notifications?${query}`)).body.error;
  expect(await refusal("from=2027-03-12&to=2027-03-11")).toContain("to: must not be before from");
  expect(await refusal("from=2027-02-30")).toContain("from: must be a date");
});

test("a search stops after 5,000 with a cursor to go on from, and a campaign is found at once", async () => {
  const world = await createWorld();
  const app = await world.tenant();
  const id = await app.send({ title: "Needle", campaign: "old" });
  const message = `'{"content":{"title":"Hay","body":"Hay"},"ttl":60}'`;
  await copyRows(world, "notifications", 5100, { id: "printf('ntf_z%05d', i)", message });
  const first = await app.ok("GET", "/notifications?search=needle");
  expect(first).toEqual({ data: [], nextCursor: "ntf_z00101" });
  const second = await app.ok("GET", `/notifications?search=needle&cursor=${first.nextCursor}`);
  expect(second).toMatchObject({ data: [{ id, campaign: "old" }], nextCursor: null });
  const { total } = await createMeter(world)(async () =>
    expect((await app.ok("GET", "/notifications?campaign=old")).data).toMatchObject([{ id }]),
  );
  expect(total.rowsRead).toBeLessThan(20);
});
