import type { Translation } from "@shirase/contract/content";
import type { Variant } from "@shirase/contract/experiments";
import { LIMITS } from "@shirase/contract/limits";
import { type ReactNode, useState } from "react";
import { Button } from "../../components/button.tsx";
import { TextArea, TextField } from "../../components/fields.tsx";
import type { Fields } from "../../components/form.tsx";
import { useServerValue } from "../../components/form-values.ts";
import { languageName } from "../../components/language-field.tsx";

const NAMES = [..."ABCDEFGH"];

interface VariantProps {
  index: number;
  initial: Variant;
  /** Those that the send is translated into. */
  languages: string[];
  onRemove?: () => void;
}

export function VariantText({ index, initial, languages, onRemove }: VariantProps): ReactNode {
  const [at, label] = [`variants.${index}.`, `Variant ${index + 1}`];
  // What the form has no place for, such as an image of its own, stays with the variant.
  const kept = JSON.stringify(initial);
  useServerValue(`${at}kept`, [kept]);
  const own = { optional: true, dir: "auto", placeholder: "As above" };
  return (
    <fieldset className="stack inset" aria-label={label}>
      <div className="row apart">
        <strong>{label}</strong>
        {onRemove && (
          <Button variant="quiet" aria-label={`Remove ${label.toLowerCase()}`} onClick={onRemove}>
            Remove
          </Button>
        )}
      </div>
      <input type="hidden" name={`${at}kept`} value={kept} />
      <div className="pair">
        <TextField label="Its name" name={`${at}name`} defaultValue={initial.name} />
        <TextField label="Its link" name={`${at}url`} {...own} inputMode="url" defaultValue={initial.url} />
      </div>
      <TextField label="Its title" name={`${at}title`} {...own} defaultValue={initial.title} />
      <TextArea label="Its message" name={`${at}body`} {...own} rows={2} defaultValue={initial.body} />
      {languages.map((tag) => (
        <div key={tag} className="pair">
          {(["title", "body"] as const).map((part) => (
            <TextField
              key={part}
              label={`Its ${part === "body" ? "message" : part} in ${languageName(tag)}`}
              name={`${at}locales.${tag}.${part}`}
              {...own}
              defaultValue={initial.locales?.[tag]?.[part]}
            />
          ))}
        </div>
      ))}
    </fieldset>
  );
}

export function VariantFields({ initial, languages }: { initial?: Variant[]; languages: string[] }): ReactNode {
  const first = initial ?? NAMES.slice(0, 2).map((name) => ({ name }));
  // A draft's names can be blank or alike, so they are no keys.
  const [variants, setVariants] = useState(first.map((variant, key) => ({ variant, key })));
  const added = {
    variant: { name: NAMES.find((name) => variants.every(({ variant }) => variant.name !== name)) as string },
    key: (variants.at(-1)?.key ?? 0) + 1,
  };
  return (
    <>
      {variants.map(({ variant, key }, index) => (
        <VariantText
          key={key}
          {...{ index, languages }}
          initial={variant}
          onRemove={variants.length > 2 ? () => setVariants(variants.toSpliced(index, 1)) : undefined}
        />
      ))}
      {variants.length < LIMITS.variants && (
        <div className="row">
          <Button onClick={() => setVariants([...variants, added])}>Add a variant</Button>
        </div>
      )}
    </>
  );
}

type Translations = Record<string, Translation>;

/** A variant's translations replace the send's, so it takes a copy of them as soon as it changes one. */
function readTranslations(
  { optional }: Fields,
  at: string,
  shared: Translations,
  kept: Translations = {},
): Translations | undefined {
  const own = Object.entries(shared).flatMap(([tag, texts]) => {
    const [title, body] = [optional(`${at}locales.${tag}.title`), optional(`${at}locales.${tag}.body`)];
    return title || body
      ? [[tag, { ...(kept[tag] ?? texts), title: title ?? texts.title, body: body ?? texts.body }]]
      : [];
  });
  const unshown = Object.entries(kept).filter(([tag]) => !(tag in shared));
  return own.length + unshown.length > 0 ? { ...shared, ...Object.fromEntries([...unshown, ...own]) } : undefined;
}

export function readVariants(values: Fields, shared: Translations = {}): Variant[] | undefined {
  const { text, optional, data } = values;
  const paths = NAMES.map((_, index) => `variants.${index}.`).filter((at) => data.has(`${at}kept`));
  if (paths.length === 0) return undefined;
  return paths.map((at) => {
    const kept: Variant = JSON.parse(text(`${at}kept`));
    return {
      ...kept,
      name: text(`${at}name`),
      title: optional(`${at}title`),
      body: optional(`${at}body`),
      url: optional(`${at}url`),
      locales: readTranslations(values, at, shared, kept.locales),
    };
  });
}
