import type { ReactNode } from "react";
import { Button } from "../../components/button.tsx";
import { Card } from "../../components/page.tsx";

const SHOWN = 120;

/** The fields of `initial` that the form has no place for, given what it read before anyone typed. */
export function unshownFields<Fields extends object>(initial: Fields, read: object): Partial<Fields> {
  const unshown = Object.entries(initial).filter(([name, value]) => value !== undefined && !(name in read));
  return Object.fromEntries(unshown) as Partial<Fields>;
}

interface CarriedProps<Fields> {
  fields: Partial<Fields>;
  onChange: (fields: Partial<Fields>) => void;
}

export function CarriedFields<Fields extends object>({ fields, onChange }: CarriedProps<Fields>): ReactNode {
  const entries = Object.entries(fields);
  if (entries.length === 0) return null;
  const without = (removed: string): Partial<Fields> =>
    Object.fromEntries(entries.filter(([name]) => name !== removed)) as Partial<Fields>;
  return (
    <Card title="Other fields" description="These were set through the API, and are kept as they are.">
      {entries.map(([name, value]) => {
        const json = JSON.stringify(value);
        return (
          <div key={name} className="row apart">
            <code className="carried">
              {name}: {json.length > SHOWN ? `${json.slice(0, SHOWN)}…` : json}
            </code>
            <Button variant="quiet" aria-label={`Remove ${name}`} onClick={() => onChange(without(name))}>
              Remove
            </Button>
          </div>
        );
      })}
    </Card>
  );
}
