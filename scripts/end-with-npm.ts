// npm passes a signal to the shell that it started, and some shells end without passing it on.
const parent = process.ppid;
setInterval(() => process.ppid !== parent && process.exit(1), 200).unref();
