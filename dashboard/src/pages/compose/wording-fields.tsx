import type { Wording } from "@shirase/contract/content";
import { type ReactNode, useId, useRef, useState } from "react";
import { Button } from "../../components/button.tsx";
import { Suggestions, TextArea, TextField } from "../../components/fields.tsx";
import type { Fields } from "../../components/form.tsx";
import { useServerValue } from "../../components/form-values.ts";
import { explainLanguage, LANGUAGES, languageName, toLanguageTag } from "../../components/language-field.tsx";
import { LabelField } from "./label-field.tsx";

export type Translated = Wording & { locales?: Record<string, Wording> };

function AddLanguage({ onAdd }: { onAdd: (tag: string) => void }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [refused, setRefused] = useState<string>();
  const id = useId();
  const add = (): void => {
    const tag = toLanguageTag(input.current?.value ?? "");
    setRefused(tag ? undefined : explainLanguage(input.current?.value ?? ""));
    if (!tag || !input.current) return;
    input.current.value = "";
    onAdd(tag);
  };
  return (
    <div className="stack tight">
      <div className="row">
        <input
          ref={input}
          aria-label="Language tag"
          aria-invalid={Boolean(refused)}
          list={id}
          placeholder="ja, pt-BR…"
          size={12}
          onKeyDown={(event) => {
            if (event.key !== "Enter") return;
            event.preventDefault();
            add();
          }}
        />
        <Suggestions id={id} options={LANGUAGES} />
        <Button onClick={add}>Add a language</Button>
      </div>
      {refused && (
        <small className="fault" role="alert">
          {refused}
        </small>
      )}
    </div>
  );
}

/** `at` is the path of the wording in the request's body, with its dot: `payload.` */
interface WordingProps {
  at?: string;
  initial?: Partial<Translated> | null;
}

export function WordingFields({ at = "", initial }: WordingProps): ReactNode {
  return (
    <>
      <TextField label="Title" name={`${at}title`} dir="auto" defaultValue={initial?.title} />
      <TextArea label="Message" name={`${at}body`} dir="auto" defaultValue={initial?.body} />
    </>
  );
}

export function TranslationFields({ at = "", initial }: WordingProps): ReactNode {
  const stored = Object.keys(initial?.locales ?? {});
  // Only what the person added or removed is kept here, so that the rest follows the server.
  const [wanted, setWanted] = useState<Record<string, boolean>>({});
  const tags = [...new Set([...stored, ...Object.keys(wanted)])].filter((tag) => wanted[tag] !== false);
  useServerValue("language", stored);
  return (
    <details open={Boolean(initial?.locales)}>
      <summary>Other languages</summary>
      <div className="stack">
        <small>A device gets the closest of these languages, or else the text above.</small>
        {tags.map((tag) => (
          <fieldset key={tag} className="stack inset" aria-label={languageName(tag)}>
            <div className="row apart">
              <strong>{languageName(tag)}</strong>
              <Button variant="quiet" onClick={() => setWanted({ ...wanted, [tag]: false })}>
                Remove
              </Button>
            </div>
            <input type="hidden" name="language" value={tag} />
            <WordingFields at={`${at}locales.${tag}.`} initial={initial?.locales?.[tag]} />
          </fieldset>
        ))}
        <AddLanguage onAdd={(tag) => setWanted({ ...wanted, [tag]: true })} />
      </div>
    </details>
  );
}

/** A translation's own link, image and buttons are not in the form, and are carried over from `before`. */
export function readWording(values: Fields, at = "", before?: Partial<Translated>): Translated {
  const read = (path: string): Wording => ({ title: values.text(`${path}title`), body: values.text(`${path}body`) });
  const locales = values
    .all("language")
    .map((tag) => [tag, { ...before?.locales?.[tag], ...read(`${at}locales.${tag}.`) }]);
  return { ...read(at), locales: locales.length > 0 ? Object.fromEntries(locales) : undefined };
}

export function LinkField({ name = "url", initial }: { name?: string; initial?: string | null }): ReactNode {
  const hint = "Where a click leads: an https URL, or a path on your site.";
  return <TextField label="Link" name={name} optional inputMode="url" defaultValue={initial ?? ""} hint={hint} />;
}

export function CategoryField({ initial }: { initial?: string | null }): ReactNode {
  const hint = "People who turned it off are skipped.";
  return (
    <LabelField of="categories" label="Category" name="category" optional defaultValue={initial ?? ""} hint={hint} />
  );
}
