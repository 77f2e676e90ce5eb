export const SOCKET_PATH = "/api/socket";

export const CHANGED = '{"type":"changed"}';

/** The one message that a client may send, and its answer. */
export const PING = "ping";
export const PONG = "pong";

export const CLOSE_CODES = {
  /** The user's token has expired, or the socket has had its time. Get a new ticket. */
  expired: 4001,
  /** The user was erased, the app deleted or its identity secret rotated. */
  ended: 4002,
  /** The user has opened too many others. */
  displaced: 4003,
} as const;
