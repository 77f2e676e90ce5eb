import type { Actor } from "@shirase/contract/audit";

export function describeActor({ type, id, email, name }: Actor): string {
  if (type === "operator") return "The operator";
  if (type === "system") return id === "system" ? "The service" : `A ${id}`;
  if (type === "key") return name === undefined ? `A revoked key (${id})` : `The key “${name}”`;
  return email ?? "A deleted account";
}
