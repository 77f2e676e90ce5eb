/** What the model takes production to be like. Times are in milliseconds. */
export const ASSUMPTIONS = {
  /** From a push's request to its response. */
  push: 100,
  /** To D1 and back, without the wait for its thread. */
  d1RoundTrip: 10,
  /** What a call, a transaction that writes, a row read and a row written take of a database's one thread. */
  d1Call: 0.5,
  d1Write: 5,
  d1RowRead: 0.0025,
  d1RowWritten: 0.02,
  /** Until a send to a queue returns, and its messages can be delivered. */
  queueSend: 60,
  /** From a queue to its consumer. */
  queueDelivery: 20,
  /** After each batch, a queue wants a consumer for every so many messages that wait. */
  backlogPerConsumer: 1,
  /** It adds at most so many at once, and never more than it has. */
  addedPerBatch: 250,
  /** Each Worker's invocations go round so many isolates, which share no memory. */
  isolates: 4,
};

export type Assumptions = typeof ASSUMPTIONS;

/** One team's load, with other teams' work beside it. */
export interface Scenario {
  /** The busy team's subscribers. The first hundred have a user. */
  subscribers: number;
  /** What that team asks for at the start: so many sends to everyone, bulk requests of 100, and single sends. */
  broadcasts?: number;
  bulkRequests?: number;
  singleSends?: number;
  /** The subscribers of another team, and when it starts each broadcast to them. */
  otherSubscribers: number;
  otherStartsAt: number[];
  /** How often a third team makes a single send. */
  singleSendEvery: number;
}

/** Times are in milliseconds, from a request or a reminder's minute to the last push's response. */
export interface ModelResult {
  load: number;
  otherBroadcasts: number[];
  /** The third team's, for as long as the load lasts. */
  singleSends: number[];
  /** That team's, one each minute from the start. */
  reminders: number[];
  /** The most that ran at once, by queue. */
  consumers: Record<string, number>;
  /** The share of `load` for which D1's thread was busy. */
  d1Busy: number;
}
