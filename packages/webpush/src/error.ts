/** An input that no push service or browser would accept. */
export class WebPushError extends Error {
  override name = "WebPushError";
  /** The name of the argument at fault, such as `p256dh` or `ttl`. */
  field: string;

  constructor(field: string, message: string) {
    super(message);
    this.field = field;
  }
}
