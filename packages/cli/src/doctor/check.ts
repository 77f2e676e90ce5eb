export interface Check {
  name: string;
  /** A `fault` stops pushes or subscribing. A `warning` may, or does for some people. */
  result: "ok" | "warning" | "fault";
  detail: string;
  fix?: string;
  /** How long a step of the probe took. */
  ms?: number;
}

export const ok = (name: string, detail: string): Check => ({ name, result: "ok", detail });
export const warning = (name: string, detail: string, fix: string): Check => ({ name, result: "warning", detail, fix });
export const fault = (name: string, detail: string, fix: string): Check => ({ name, result: "fault", detail, fix });
