import { Message, ObjectSize, Struct, TextList, utils } from "capnp-es";
import { Runtime } from "miniflare";

/** As much of `Config` in workerd.capnp as it takes to set `v8Flags`, for which Miniflare has no option. */
class Config extends Struct {
  static override readonly _capnp = { displayName: "Config", id: "8794486c76aaa7d6", size: new ObjectSize(8, 6) };
}
const V8_FLAGS = 2;

/** In each workerd that `start` starts, V8 ends the process when an isolate's heap needs more than this. */
export async function withHeapCap<Result>(megabytes: number, start: () => Promise<Result>): Promise<Result> {
  const { updateConfig } = Runtime.prototype;
  Runtime.prototype.updateConfig = function (config, ...rest) {
    const message = new Message(new Uint8Array(config).buffer, false);
    utils.initList(V8_FLAGS, TextList, 1, message.getRoot(Config)).set(0, `--max-heap-size=${megabytes}`);
    return updateConfig.call(this, Buffer.from(message.toArrayBuffer()), ...rest);
  };
  try {
    return await start();
  } finally {
    Runtime.prototype.updateConfig = updateConfig;
  }
}
