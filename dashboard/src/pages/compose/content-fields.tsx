import type { Content } from "@shirase/contract/content";
import type { ReactNode } from "react";
import { TextField } from "../../components/fields.tsx";
import type { Fields } from "../../components/form.tsx";
import { ButtonFields, readButtons } from "./button-fields.tsx";
import { DisplayFields, readDisplay } from "./display-fields.tsx";
import { LinkField, readWording, TranslationFields, WordingFields } from "./wording-fields.tsx";

export function PictureFields({ at = "", initial }: { at?: string; initial: Partial<Content> }): ReactNode {
  return (
    <details open={Boolean(initial.icon || initial.image)}>
      <summary>Icon and image</summary>
      <div className="pair">
        <TextField label="Icon URL" name={`${at}icon`} optional inputMode="url" defaultValue={initial.icon} />
        <TextField label="Image URL" name={`${at}image`} optional inputMode="url" defaultValue={initial.image} />
      </div>
    </details>
  );
}

export function MessageFields({ initial }: { initial: Partial<Content> }): ReactNode {
  return (
    <>
      <WordingFields initial={initial} />
      <LinkField initial={initial.url} />
    </>
  );
}

export function AppearanceFields({ initial }: { initial: Partial<Content> }): ReactNode {
  return (
    <>
      <PictureFields initial={initial} />
      <ButtonFields initial={initial.actions} />
      <DisplayFields initial={initial} />
      <TranslationFields initial={initial} />
    </>
  );
}

export function readContent(values: Fields, before: Partial<Content>): Content {
  return {
    ...readWording(values, "", before),
    url: values.optional("url"),
    icon: values.optional("icon"),
    image: values.optional("image"),
    actions: readButtons(values),
    ...readDisplay(values),
  };
}
