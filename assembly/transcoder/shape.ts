// Steps through a frame's shape: runs of bytes that never change, each followed by a hole.
import { Hole, Segment } from "../abi/transcoder";

export function runOf(segment: usize): usize {
  return segment + Segment.HeaderBytes;
}

export function runLength(segment: usize): usize {
  return load<u16>(segment, Segment.Length);
}

export function holeAfter(segment: usize): Hole {
  return load<u16>(segment, Segment.Hole);
}
