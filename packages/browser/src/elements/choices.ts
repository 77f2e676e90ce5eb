export type Choice = [name: string, label: string];

/** Names with their labels, from `meals, water` or from `{"meals": "Meal reminders"}`. */
export function parseChoices(attribute: string | null, labelOf = (name: string): string => name): Choice[] {
  const text = attribute?.trim() ?? "";
  if (text.startsWith("{")) return Object.entries(JSON.parse(text));
  const names = text.split(",").map((name) => name.trim());
  return names.filter(Boolean).map((name) => [name, labelOf(name)]);
}
