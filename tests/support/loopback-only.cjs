// Preloaded into Wrangler, which has no switch for some of its calls home. A connection that would leave this machine
// is never made, and is noted in the file that REFUSED_CONNECTIONS names.
const { appendFileSync } = require("node:fs");
const { Socket } = require("node:net");

const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const host = typeof first === "object" ? first.host : typeof second === "string" ? second : undefined;
  if (!host || ["127.0.0.1", "::1", "localhost"].includes(host)) return connect.apply(this, args);
  appendFileSync(process.env.REFUSED_CONNECTIONS, `${host}\n`);
  process.nextTick(() => this.destroy(new Error(`${host} is not loopback`)));
  return this;
};
