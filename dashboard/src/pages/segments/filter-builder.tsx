import type { Issue } from "@shirase/contract/errors";
import type { Filter } from "@shirase/contract/filters";
import { LIMITS } from "@shirase/contract/limits";
import { Plus, X } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Button } from "../../components/button.tsx";
import { Select } from "../../components/fields.tsx";
import { type Fields, useIssue } from "../../components/form.tsx";
import { useServerValue } from "../../components/form-values.ts";
import { ConditionFields } from "./condition-row.tsx";
import { type Group, hasGaps, MODES, newRow, placeOf, type Row, toFilter, toGroup } from "./filter-draft.ts";
import { type KnownNames, useKnownNames } from "./known-names.ts";

interface PartProps<Item> {
  item: Item;
  /** Its path in the request, under which the API reports its faults. */
  place: string;
  /** Such as `2.1`. Empty for the outermost group. */
  number: string;
  known: KnownNames;
  /** Set if the fault lies in this item. */
  issue: Issue | undefined;
  onChange: (item: Item) => void;
  remove?: ReactNode;
}

/** A group under a `not` takes two levels, and so does a condition. */
const NESTED_GROUPS = LIMITS.filterLevels / 2 - 2;

function Fault({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="fault" role="alert">
      {children}
    </p>
  );
}

function Condition({ item, number, known, issue, onChange, remove }: PartProps<Row>): ReactNode {
  const subject = /\.value(\.\d+)?$/.test(issue?.path ?? "") ? "The value" : "This";
  return (
    <fieldset className="condition" aria-label={`Condition ${number}`}>
      <div className="row">
        <ConditionFields row={item} known={known} onChange={onChange} />
      </div>
      {remove}
      {issue && (
        <Fault>
          {hasGaps(toFilter(item))
            ? "Fill in this condition, or remove it. Where a list is offered, pick from it"
            : `${subject} ${issue.message}`}
        </Fault>
      )}
    </fieldset>
  );
}

function Conditions({ item: group, place, number, known, issue, onChange, remove }: PartProps<Group>): ReactNode {
  const { mode, items } = group;
  const places = items.map((_, index) => placeOf(group, place, index));
  const atFault = places.findIndex((inner) => `${issue?.path}.`.startsWith(`${inner}.`));
  const add = (item: Row | Group): void => onChange({ mode, items: [...items, item] });
  const addButton = useRef<HTMLButtonElement>(null);
  const depth = number ? number.split(".").length : 0;

  function part(item: Row | Group, index: number): ReactNode {
    const own = [number, index + 1].filter(Boolean).join(".");
    const drop = (): void => {
      onChange({ mode, items: items.toSpliced(index, 1) });
      addButton.current?.focus();
    };
    const props = {
      place: places[index] as string,
      number: own,
      known,
      issue: index === atFault ? issue : undefined,
      onChange: (changed: Row | Group) => onChange({ mode, items: items.with(index, changed) }),
      remove: (
        <Button variant="quiet" aria-label={`Remove ${"mode" in item ? "group" : "condition"} ${own}`} onClick={drop}>
          <X />
        </Button>
      ),
    };
    return "mode" in item ? (
      <Conditions key={own} item={item} {...props} />
    ) : (
      <Condition key={own} item={item} {...props} />
    );
  }

  return (
    <fieldset className="conditions" aria-label={number ? `Group ${number}` : undefined}>
      {(items.length > 0 || remove) && (
        <div className="row apart">
          <Select
            aria-label={number ? `What must hold in group ${number}` : "What must hold"}
            options={MODES}
            value={mode}
            onChange={({ target }) => onChange({ items, mode: target.value as Group["mode"] })}
          />
          {remove}
        </div>
      )}
      {items.map(part)}
      {issue && atFault < 0 && <Fault>{items.length === 0 ? "Add a condition" : `This ${issue.message}`}</Fault>}
      <div className="row">
        <Button ref={addButton} variant="quiet" onClick={() => add(newRow("user"))}>
          <Plus /> Add a condition
        </Button>
        {depth < NESTED_GROUPS && items.length > 0 && (
          <Button
            variant="quiet"
            onClick={() => add({ mode: mode === "all" ? "any" : "all", items: [newRow("user")] })}
          >
            <Plus /> Add a group
          </Button>
        )}
      </div>
    </fieldset>
  );
}

interface FilterBuilderProps {
  label: string;
  /** The filter's path in the request's body. `readFilter` reads it from the form under this name. */
  name: string;
  initial?: Filter;
  hint?: ReactNode;
  /** With no condition it is then no filter. Otherwise that is a filter which the API refuses. */
  optional?: boolean;
  /** For an editor that keeps its own state. */
  onChange?: (filter: Filter | undefined) => void;
}

export function FilterBuilder({ label, name, initial, hint, optional, onChange }: FilterBuilderProps): ReactNode {
  const known = useKnownNames();
  const [edited, setEdited] = useState<Group>();
  // After an edit, its path may lead to another condition.
  const [outdated, setOutdated] = useState<Issue>();
  const issue = useIssue(name);
  const start: Group = initial ? toGroup(initial) : { mode: "all", items: optional ? [] : [newRow("user")] };
  const filterOf = (group: Group): Filter | undefined =>
    optional && group.items.length === 0 ? undefined : toFilter(group);
  const initialJson = JSON.stringify(initial ?? filterOf(start)) ?? "";
  const json = edited ? (JSON.stringify(filterOf(edited)) ?? "") : initialJson;
  useServerValue(name, [initialJson]);

  const input = useRef<HTMLInputElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a hidden input raises no event when its value changes
  useEffect(() => void input.current?.dispatchEvent(new Event("input", { bubbles: true })), [json]);

  function change(group: Group): void {
    setEdited(group);
    setOutdated(issue);
    onChange?.(filterOf(group));
  }

  return (
    <fieldset className="field filter-builder">
      <legend>
        {label} {optional && <small>optional</small>}
      </legend>
      <input ref={input} type="hidden" name={name} value={json} />
      <Conditions
        item={edited ?? start}
        place={name}
        number=""
        known={known}
        issue={issue === outdated ? undefined : issue}
        onChange={change}
      />
      <div className="remarks">{hint && <p>{hint}</p>}</div>
    </fieldset>
  );
}

export function readFilter(values: Fields, name: string): Filter | undefined {
  const json = values.optional(name);
  return json === undefined ? undefined : JSON.parse(json);
}
