import { useSyncExternalStore } from "react";

export const THEMES = { system: "As the system", light: "Light", dark: "Dark" };

const STORAGE_KEY = "shirase.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export function chosenTheme(): string {
  return localStorage.getItem(STORAGE_KEY) ?? "system";
}

export function applyTheme(): void {
  document.documentElement.dataset.theme = chosenTheme();
}

export function chooseTheme(theme: string): void {
  localStorage.setItem(STORAGE_KEY, theme);
  applyTheme();
}

function onSystemChange(listener: () => void): () => void {
  systemIsDark.addEventListener("change", listener);
  return () => systemIsDark.removeEventListener("change", listener);
}

/** For a canvas, which has to be painted again when the system turns dark. */
export function useShownTheme(): string {
  const system = useSyncExternalStore(onSystemChange, () => (systemIsDark.matches ? "dark" : "light"));
  return chosenTheme() === "system" ? system : chosenTheme();
}
