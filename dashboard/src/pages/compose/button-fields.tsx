import type { Content } from "@shirase/contract/content";
import { LIMITS } from "@shirase/contract/limits";
import { type ReactNode, useState } from "react";
import { Button } from "../../components/button.tsx";
import { TextField } from "../../components/fields.tsx";
import type { Fields } from "../../components/form.tsx";

type Actions = NonNullable<Content["actions"]>;

function unusedName(buttons: Actions): string {
  let number = 1;
  while (buttons.some(({ action }) => action === `button-${number}`)) number++;
  return `button-${number}`;
}

/** `at` is the path of the content in the request's body, with its dot. */
export function ButtonFields({ at = "", initial = [] }: { at?: string; initial?: Actions }): ReactNode {
  const [rows, setRows] = useState(initial.map((button, key) => ({ key, button })));
  const add = (): void => {
    const button = { action: unusedName(rows.map((row) => row.button)), title: "" };
    setRows([...rows, { key: (rows.at(-1)?.key ?? 0) + 1, button }]);
  };
  return (
    <details open={initial.length > 0}>
      <summary>Buttons</summary>
      <div className="stack">
        {rows.map(({ key, button }, index) => (
          <fieldset key={key} className="stack inset" aria-label={`Button ${index + 1}`}>
            <div className="row apart">
              <strong>Button {index + 1}</strong>
              <Button variant="quiet" onClick={() => setRows(rows.toSpliced(index, 1))}>
                Remove
              </Button>
            </div>
            <input type="hidden" name={`${at}button`} value={JSON.stringify(button)} />
            <div className="pair">
              <TextField
                label="Button text"
                name={`${at}actions.${index}.title`}
                dir="auto"
                defaultValue={button.title}
              />
              <TextField
                label="Button link"
                name={`${at}actions.${index}.url`}
                optional
                inputMode="url"
                defaultValue={button.url}
              />
            </div>
          </fieldset>
        ))}
        <div className="row">
          <Button disabled={rows.length >= LIMITS.actions} onClick={add}>
            Add a button
          </Button>
          <small>Chrome shows the first two, and Safari none.</small>
        </div>
      </div>
    </details>
  );
}

/** What the form does not show of a button, such as its name and icon, rides in a hidden field. */
export function readButtons({ all, text, optional }: Fields, at = ""): Actions | undefined {
  const buttons = all(`${at}button`).map((kept, index) => ({
    ...JSON.parse(kept),
    title: text(`${at}actions.${index}.title`),
    url: optional(`${at}actions.${index}.url`),
  }));
  return buttons.length > 0 ? buttons : undefined;
}
