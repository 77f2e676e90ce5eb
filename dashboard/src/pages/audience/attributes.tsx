import type { AttributeChange, Attributes, AttributeValue } from "@shirase/contract/attributes";
import { type ReactNode, useState } from "react";
import { ApiError } from "../../api/client.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { Choices, TextField } from "../../components/fields.tsx";
import type { Values } from "../../components/form.tsx";
import { Card } from "../../components/page.tsx";
import { Empty } from "../../components/states.tsx";
import { type Column, Table } from "../../components/table.tsx";
import { useApp } from "../../current-app.ts";

const TYPES = { string: "Text", number: "Number", boolean: "Yes or no" };
type Type = keyof typeof TYPES;
type Entry = [name: string, value: AttributeValue];
type Save = (attributes: AttributeChange) => Promise<unknown>;

function missing(path: string): ApiError {
  return new ApiError(400, "A field is not filled in.", { issues: [{ path, message: "is required" }] });
}

function readValue({ text }: Values): AttributeValue {
  if (text("type") === "boolean") return text("flag") === "true";
  if (text("type") === "string") return text("attributes");
  if (text("attributes") === "") throw missing("attributes");
  return Number(text("attributes"));
}

function ValueFields({ value = "" }: { value?: AttributeValue }): ReactNode {
  const [type, setType] = useState(typeof value as Type);
  return (
    <>
      <Choices
        label="Type"
        name="type"
        options={TYPES}
        chosen={[typeof value]}
        onChoose={(chosen) => setType(chosen as Type)}
      />
      {type === "boolean" ? (
        <Choices label="Value" name="flag" options={{ true: "Yes", false: "No" }} chosen={[String(value !== false)]} />
      ) : (
        <TextField
          label="Value"
          name="attributes"
          type={type === "number" ? "number" : "text"}
          step="any"
          defaultValue={String(value)}
        />
      )}
    </>
  );
}

function Add({ save }: { save: Save }): ReactNode {
  const submit = (values: Values): Promise<unknown> => {
    if (values.text("name") === "") throw missing("name");
    return save({ [values.text("name")]: readValue(values) });
  };
  return (
    <DialogButton label="Set an attribute" title="Set an attribute" submit="Set" done="Attribute set" onSubmit={submit}>
      <TextField label="Name" name="name" hint="Such as plan or firstName. One of the same name is replaced." />
      <ValueFields />
    </DialogButton>
  );
}

function RowActions({ entry: [name, value], save }: { entry: Entry; save: Save }): ReactNode {
  return (
    <>
      <DialogButton
        label="Edit"
        opener="quiet"
        title={`Edit ${name}`}
        submit="Set"
        editing
        done="Attribute set"
        onSubmit={(values) => save({ [name]: readValue(values) })}
      >
        <ValueFields value={value} />
      </DialogButton>
      <DialogButton
        label="Unset"
        opener="quiet"
        title={`Unset ${name}?`}
        submit="Unset the attribute"
        variant="danger"
        done="Attribute unset"
        onSubmit={() => save({ [name]: null })}
      >
        <p>Segments and templates will find no value for it.</p>
      </DialogButton>
    </>
  );
}

const COLUMNS: Column<Entry>[] = [
  { header: "Name", cell: ([name]) => <code>{name}</code> },
  {
    header: "Value",
    kind: "main",
    cell: ([, value]) => <span dir="auto">{typeof value === "boolean" ? (value ? "Yes" : "No") : value}</span>,
  },
  { header: "Type", cell: ([, value]) => TYPES[typeof value as Type] },
];

interface AttributesProps {
  of: "user" | "device";
  attributes?: Attributes;
  save: Save;
}

export function AttributesCard({ of, attributes = {}, save }: AttributesProps): ReactNode {
  const { canEdit } = useApp();
  const rows = Object.entries(attributes).sort(([a], [b]) => a.localeCompare(b));
  const actions: Column<Entry> = {
    header: "Actions",
    kind: "actions",
    cell: (entry) => <RowActions entry={entry} save={save} />,
  };
  const source = of === "user" ? "Your pages can neither set nor see them." : "Your pages can set them too.";
  return (
    <Card
      title="Attributes"
      description={`Segments and templates know them as ${of}.NAME. ${source}`}
      actions={canEdit && <Add save={save} />}
    >
      {rows.length === 0 ? (
        <Empty title="No attributes yet" />
      ) : (
        <Table
          label="Attributes"
          rows={rows}
          rowKey={([name]) => name}
          columns={canEdit ? [...COLUMNS, actions] : COLUMNS}
        />
      )}
    </Card>
  );
}
