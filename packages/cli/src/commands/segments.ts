import { describeFilter } from "@shirase/contract/filter-words";
import type { Filter } from "@shirase/sdk";
import type { Command } from "commander";
import { connect } from "../client.ts";
import { command, group } from "../command.ts";
import { json } from "../flags.ts";
import { type ListFlags, showList, withPaging } from "../listing.ts";
import { clipped, counted, show, time } from "../output.ts";

type Flags = { json?: boolean };

export function segmentsCommand(): Command {
  const list = withPaging(command("list", "List segments", ["segments"])).action(async (flags: ListFlags) => {
    const { segments } = connect();
    await showList(flags, "segments", (paging) => segments.list(paging), {
      label: (row) => row.label,
      changed: (row) => time(row.updatedAt),
      conditions: (row) => clipped(describeFilter(row.where)),
    });
  });

  const get = command("get <label>", "Show one, and count its devices", ["segments get germans"]).action(
    async (label: string, flags: Flags) => {
      const { segments, audience } = connect();
      const segment = await segments.get(label);
      const { devices } = await audience.count({ to: { segment: label } });
      show(flags, { ...segment, devices }, ({ where }) => [
        `${label}: ${describeFilter(where)}`,
        `It has ${counted(devices, "device")} now.`,
      ]);
    },
  );

  const set = command("set <label>", "Make or replace a segment", [
    `segments set germans --where '{"field": "country", "op": "eq", "value": "DE"}'`,
  ])
    .requiredOption("--where <json>", "its filter; required", json)
    .action(async (label: string, flags: Flags & { where: Filter }) => {
      const segment = await connect().segments.put(label, { where: flags.where });
      show(flags, segment, ({ where }) => [`Saved ${label}: ${describeFilter(where)}`]);
    });

  const remove = command("delete <label>", "Delete one that nothing uses", ["segments delete germans"]).action(
    async (label: string, flags: Flags) => {
      const { segments } = connect();
      // The API deletes what is not there without complaint, which would hide a mistyped label.
      await segments.get(label);
      await segments.delete(label);
      show(flags, { label, deleted: true }, () => [`Deleted ${label}.`]);
    },
  );

  return group("segments", "List, count, set and delete saved filters", [list, get, set, remove]);
}
