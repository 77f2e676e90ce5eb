import type { ComponentProps, ReactNode } from "react";

export type Variant = "plain" | "primary" | "danger" | "quiet";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: Variant;
  /** Unlike `disabled`, this keeps the keyboard's focus on the button. */
  busy?: boolean;
}

export function Button({ variant = "plain", busy, onClick, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={`button ${variant}`}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    />
  );
}
