import { type ReactNode, useCallback, useState } from "react";

/** Calls the app's own server. */
export async function call(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(path, init);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** A function to hand work to, and an alert that says why the last work failed. */
export function useAttempt(): [(work: Promise<unknown>) => void, ReactNode] {
  const [error, setError] = useState<Error>();
  const attempt = useCallback((work: Promise<unknown>) => void work.then(() => setError(undefined), setError), []);
  return [attempt, error && <p role="alert">{error.message}</p>];
}
