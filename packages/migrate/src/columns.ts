/** What a column can hold, and the names that it goes by, the likelier first. */
const COLUMNS = {
  endpoint: ["endpoint", "endpointurl", "pushendpoint", "registrationid", "identifier"],
  p256dh: ["p256dh", "keysp256dh", "webp256", "p256dhkey", "keyp256dh", "publickey"],
  auth: ["auth", "keysauth", "webauth", "authkey", "keyauth", "authsecret", "authtoken"],
  /** A cell that holds JSON: the browser's `toJSON()`, or just its keys. */
  subscription: ["subscription", "pushsubscription", "subscriptioninfo", "subscriptionjson", "keys"],
  expoToken: ["expotoken", "expopushtoken"],
  vapidPublicKey: ["vapidpublickey", "applicationserverkey"],
  userId: ["externaluserid", "externalid", "userid", "uid", "subscribableid", "user"],
  tags: ["tags"],
  topics: ["topics"],
  locale: ["locale", "language", "lang"],
  timezone: ["timezoneid", "timezone", "tz"],
  createdAt: ["createdat", "datecreated"],
  country: ["country", "countrycode"],
  lastSeenAt: ["lastseenat", "lastactive", "lastseen", "lastsession"],
  active: ["active", "isactive", "enabled", "subscribed", "issubscribed", "status"],
  unsubscribed: ["invalididentifier", "unsubscribed", "isunsubscribed", "optedout", "disabled", "inactive"],
  unsubscribedAt: ["unsubscribedat", "deletedat", "revokedat", "disabledat"],
} as const;

export type Field = keyof typeof COLUMNS;
const FIELDS = Object.keys(COLUMNS) as Field[];

const ATTRIBUTE = "device.";

/** The file's own name for a field, where it is none of the usual ones, and the columns that become attributes. */
export type ColumnMap = Partial<Record<Field | `${typeof ATTRIBUTE}${string}`, string>>;

const ADDRESSES: Field[] = ["endpoint", "subscription", "expoToken"];
const STATUSES: Field[] = ["active", "unsubscribed", "unsubscribedAt"];

/** `Web P256`, `web_p256` and `subscription.webP256` are one name. */
export function plainName(name: string): string {
  return name
    .toLowerCase()
    .replace(/^\s*((fields|(push_?)?subscription|keys)\.)+/, "")
    .replace(/[^\p{L}\p{N}]/gu, "");
}

function namesOf(field: Field, map: ColumnMap): readonly string[] {
  const mapped = map[field];
  if (mapped !== undefined) return [plainName(mapped)];
  const taken = FIELDS.flatMap((each) => map[each] ?? []).map(plainName);
  return COLUMNS[field].filter((name) => !taken.includes(name));
}

/** Where each field is among these plain names. */
export function locate(names: string[], map: ColumnMap): Partial<Record<Field, number>> {
  return Object.fromEntries(
    FIELDS.flatMap((field) => {
      const name = namesOf(field, map).find((each) => names.includes(each));
      return name === undefined ? [] : [[field, names.indexOf(name)]];
    }),
  );
}

/** Each mapped attribute that is among these plain names, with its key in the map and its place. */
export function locateAttributes(names: string[], map: ColumnMap): { key: string; name: string; index: number }[] {
  return Object.entries(map).flatMap(([key, column = ""]) => {
    const index = names.indexOf(plainName(column));
    return key.startsWith(ATTRIBUTE) && index >= 0 ? { key, name: key.slice(ATTRIBUTE.length), index } : [];
  });
}

export function hasAddress(found: Partial<Record<Field, number>>): boolean {
  return ADDRESSES.some((field) => field in found);
}

/** Every column that can say that a person has left. A file may have several, and each counts. */
export function statusColumns(names: string[], map: ColumnMap): [Field | "notificationTypes", number][] {
  return names.flatMap((name, index): [Field | "notificationTypes", number][] => {
    if (name === "notificationtypes") return [["notificationTypes", index]];
    const field = STATUSES.find((each) => namesOf(each, map).includes(name));
    return field ? [[field, index]] : [];
  });
}

/** Reads pairs such as `endpoint=Push URL`, one or several to a text. */
export function parseColumnMap(texts: string[]): ColumnMap {
  const pairs = texts.flatMap((text) => text.split(/[,\n](?=[^,\n=]*=)/)).filter((pair) => pair.trim() !== "");
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, name = "", column = ""] = /^([^=]*)=(.*)$/s.exec(pair.trim()) ?? [];
      const [, attribute] = /^(?:device|attributes)\.(.+)$/i.exec(name.trim()) ?? [];
      const field = attribute ? ATTRIBUTE + attribute : FIELDS.find((each) => plainName(each) === plainName(name));
      if (field && plainName(column)) return [field, column.trim()];
      throw new Error(
        `"${pair.trim()}" is not FIELD=COLUMN. The fields are ${FIELDS.join(", ")}, and device.NAME for an attribute.`,
      );
    }),
  );
}

/** For a message. A file with no header has secrets where the names would be, so long ones are cut. */
export function listNames(names: string[]): string {
  const shown = names.filter((name) => name.trim() !== "").slice(0, 30);
  return shown.map((name) => (name.length > 21 ? `${name.slice(0, 18)}…` : name.trim())).join(", ");
}

export function noAddress(names: string[]): string {
  return `No column holds the endpoint (found: ${listNames(names)}). Add a header row, or map the columns, as in endpoint=COLUMN`;
}
