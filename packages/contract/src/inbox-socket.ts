/** What passes over an inbox's WebSocket. */
export const INBOX_SOCKET = {
  path: "/api/socket",
  changed: '{"type":"changed"}',
  /** The one message that a client may send. It is answered without waking anything. */
  ping: "ping",
  pong: "pong",
  /** Close code: the user's token has expired, or the socket has had its time. Get a new ticket. */
  expired: 4001,
  /** Close code: the user was erased, the app deleted or its identity secret rotated. */
  ended: 4002,
  /** Close code: the user has opened too many newer ones. */
  displaced: 4003,
} as const;
