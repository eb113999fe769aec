// What the transcoder and the bindings agree on: frame shapes, a lane's fields, and the use of the input buffer.

/** A part of a frame that differs from one frame to the next. */
export const enum Hole {
  /** The frame ends here. */
  None,
  /** The content of the JSON string that holds the model's text. */
  Text,
  /** The content of a JSON string of no interest, with no escapes. */
  Word,
  /** A whole number. In a frame that is written, it counts the frames. */
  Integer,
  /** The inside of a list of whole numbers: `1,2`, or nothing. */
  Integers,
}

/** A shape is a row of segments. Each is this header, then the bytes that come before its hole in every frame. */
export const enum Segment {
  /** Two 16-bit numbers, at these byte offsets. */
  Length = 0,
  Hole = 2,
  HeaderBytes = 4,
}

/** The 32-bit words of a lane, which holds what the core needs to transcode one reply. Its two shapes follow them. */
export const enum Lane {
  /** The parsing stream, or 0 for text that needs no parsing. */
  Stream,
  /** The `Kind` of piece that the core may send by itself, or `Kind.None`. */
  Sends,
  /** The address of the shape of the frames to write, or 0 if none are written. */
  OutputShape,
  /** The number of the next frame that is written. */
  Counter,
  /** How many of the upstream's frames have been read. */
  Frames,
  /** A `UnitBuffer` of the text that has been sent, or 0 if the bindings have no use for it. */
  SentLog,
  /** Likewise, of the upstream's raw text. */
  ReadLog,
  // The rest say how the last call ended, when it returned `UNFINISHED`.
  /** Bytes of input used, and of output written. */
  Consumed,
  Written,
  /** What the stream returned for a piece that the core could not send, or `Kind.None`. */
  Result,
  /** Where that piece starts and ends in `Area.Units`, and where the text after it ends. */
  PieceStart,
  PieceEnd,
  UnitsEnd,
  /** 1 if the log of raw text is full. */
  IsFull,
  Words,
}

/** What `transcode` returns in place of a count of bytes, when it has left something for the bindings to do. */
export const UNFINISHED = -1;

export const enum Most {
  /** Bytes of frames in one call. */
  Frames = 8192,
  /** Bytes in a shape. */
  Shape = 2048,
  /** Units that one call sends, and that a log holds before the bindings must take it. */
  Sent = 2560,
}

/** Byte offsets in the input buffer, which a call has to itself. Each area ends in 64 bytes for vectors to run into. */
export const enum Area {
  /** The upstream's frames. */
  Frames = 0,
  /** The text in them, as UTF-16: two bytes for each of `Most.Frames`. */
  Units = Frames + 8192 + 64,
  /** What the parser makes of that: two bytes for each of `Most.Sent`. */
  Sent = Units + 16384 + 64,
  /** The client's frame: a shape, and at most six bytes for each of `Most.Sent`. */
  Output = Sent + 5120 + 64,
}
